#include "formats/value_comparison.h"

#include <algorithm>

#include "codec/duration.h"
#include "codec/natural_order.h"
#include "codec/placeholders.h"
#include "intrinsics/groups.h"
#include "runtime/fatal.h"

namespace szl {
namespace {

using RankClass = NaturalRank::Class;

// Whether both are numbers, durations, times or words. A zero may be a number or a duration.
bool AreAlike(const NaturalRank& left, const NaturalRank& right, std::string_view a,
              std::string_view b) {
  if (left.text_class != right.text_class) return false;
  return left.text_class != RankClass::kNumber || left.value == Number() ||
         right.value == Number() || ReadDuration(a).has_value() == ReadDuration(b).has_value();
}

bool CompareTextValues(Context& context, const Value* args, Value& result) {
  const std::string_view a = args[0].text();
  const std::string_view b = args[1].text();
  const NaturalRank left = NaturalRankOf(a);
  const NaturalRank right = NaturalRankOf(b);
  const bool left_is_text = left.text_class == RankClass::kText;
  const bool right_is_text = right.text_class == RankClass::kText;
  const bool has_word = (left_is_text && !IsPlaceholder(a)) || (right_is_text && !IsPlaceholder(b));
  if ((left_is_text || right_is_text) && !has_word) {
    result = Value::Absent();
    return true;
  }
  if (!AreAlike(left, right, a, b))
    return context.Undefined("{text} cannot be compared with a value of another kind",
                             right_is_text ? b : a);
  result = Value::Int(std::clamp(has_word ? a.compare(b) : Compare(left, right), -1, 1));
  return true;
}

// Fatal, not undefined: orelse() and --ignore_undefs would drop just the records in question.
void IsSameValue(Context& /*context*/, const Value* args, Value& result) {
  const std::string_view a = args[0].text();
  const std::string_view b = args[1].text();
  result = Value::Bool(a == b);
  if (a == b) return;
  const NaturalRank rank = NaturalRankOf(a);
  if (rank.text_class == RankClass::kText) return;
  const NaturalRank other = NaturalRankOf(b);
  if (Compare(rank, other) != 0 || !AreAlike(rank, other, a, b)) return;
  if (ParseNumber(a) && ParseNumber(b)) {
    throw FatalError{fmt::format(
        "\"{}\" and \"{}\" are one number, but would be two codes or versions; write `number(x)` "
        "or `string(x)` on one side",
        a, b)};
  }
  result = Value::Bool(true);
}

}  // namespace

Intrinsic CompareValuesIntrinsic() {
  return {.name = "comparevalues",
          .signatures = "(a: verbatim, b: verbatim): optional int",
          .doc =
              "-1, 0 or 1 as a is less than, equal to or greater than b, if both are numbers, "
              "durations, times or words, and else undefined. 5.50 and 5.5 are equal. "
              "A placeholder such as NA is a word beside a word, and otherwise makes the result "
              "absent.",
          .bind = Always<CompareTextValues>};
}

Intrinsic SameValueIntrinsic() {
  return {.name = "samevalue",
          .signatures = "(a: verbatim, b: verbatim): bool",
          .doc =
              "Whether they are the same text, instant or duration. Two spellings of one number, "
              "such as 1.10 and 1.1, stop the job, since they may be versions.",
          .bind = Always<IsSameValue>};
}

}  // namespace szl
