#include "formats/text_order.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "codec/natural_order.h"
#include "codec/placeholders.h"
#include "codec/time/parse.h"
#include "intrinsics/groups.h"
#include "runtime/fatal.h"
#include "runtime/strings.h"

namespace szl {
namespace {

using RankClass = NaturalRank::Class;

void CompareTextValues(Context& /*context*/, const Value* args, Value& result) {
  const std::string_view a = args[0].text();
  const std::string_view b = args[1].text();
  const NaturalRank left = NaturalRankOf(a);
  const NaturalRank right = NaturalRankOf(b);
  const bool left_is_word = left.text_class == RankClass::kText && !IsPlaceholder(a);
  const bool right_is_word = right.text_class == RankClass::kText && !IsPlaceholder(b);
  const bool has_text = left.text_class == RankClass::kText || right.text_class == RankClass::kText;
  if (has_text && !left_is_word && !right_is_word) return void(result = Value::Absent());
  int order = Compare(left, right);
  if (order == 0 && has_text) order = a.compare(b);
  result = Value::Int(std::clamp(order, -1, 1));
}

// Fatal, not undefined: orelse() and --ignore_undefs would drop just the records in question.
void IsSameValue(Context& /*context*/, const Value* args, Value& result) {
  const std::string_view a = args[0].text();
  const std::string_view b = args[1].text();
  result = Value::Bool(a == b);
  if (a == b) return;
  const NaturalRank rank = NaturalRankOf(a);
  if (rank.text_class == RankClass::kText || Compare(rank, NaturalRankOf(b)) != 0) return;
  if (ParseNumber(a) && ParseNumber(b)) {
    throw FatalError{fmt::format(
        "\"{}\" and \"{}\" are one number, but would be two codes or versions; write `number(x)` "
        "or `string(x)` on one side",
        a, b)};
  }
  result = Value::Bool(true);
}

// Fatal for the same reason.
void RequireSortable(Context& /*context*/, const Value* args, Value& result) {
  const std::string_view text = args[0].text();
  if (NaturalRankOf(text).text_class == RankClass::kText) {
    if (const std::vector<std::string> formats = TimeFormatsOf(text); !formats.empty()) {
      throw FatalError{
          fmt::format("times such as \"{}\" do not sort as text; say how to read them, as in "
                      "`parsetime(\"{}\", x)`, or write `string(x)`",
                      text, fmt::join(formats, "\", x)` or `parsetime(\""))};
    }
    if (const std::string_view unit = UnitOf(text); !unit.empty()) {
      throw FatalError{fmt::format(
          "amounts such as \"{}\" do not sort as text; remove the sign or unit, as in "
          "`number(plainnumber(strreplace(x, \"{}\", \"\", true), \"\"))`, or write `string(x)`",
          text, unit)};
    }
  }
  result = Retain(args[0]);
}

}  // namespace

std::vector<std::string> TimeFormatsOf(std::string_view text) {
  std::vector<std::string> formats;
  const size_t lead = std::min(text.find_first_not_of("0123456789"), text.size());
  if (lead == 0 || lead > 2 || lead == text.size()) return formats;
  TimeZone utc = TimeZone::Utc();
  const auto add_if_fits = [&](const std::string& format, std::string_view part) {
    if (ParseFormattedTime(format, part, utc)) formats.push_back(format);
  };
  if (text[lead] == ':') {
    for (const char* clock : {"%I:%M %p", "%r"}) add_if_fits(clock, text);
    // With a leading zero, times of day do sort as text.
    if (lead == 1) add_if_fits("%R", text);
    return formats;
  }
  const std::string_view day = text.substr(0, text.find(' '));
  if (std::ranges::count(day, text[lead]) != 2) return formats;
  constexpr std::array kDates = {"%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y",
                                 "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%y"};
  for (const std::string date : kDates) {
    for (const char* clock : {"", " %R", " %T", " %I:%M %p", " %r"})
      add_if_fits(date + clock, text);
  }
  // The date alone is a start, if the time after it has some other format.
  if (formats.empty()) {
    for (const char* date : kDates) add_if_fits(date, day);
  }
  return formats;
}

std::string_view UnitOf(std::string_view text) {
  constexpr size_t kLongestUnit = 4;
  const size_t start = text.find_first_of("0123456789");
  if (start == std::string_view::npos) return {};
  const size_t end = text.find_last_of("0123456789") + 1;
  if (text.substr(0, end).find_first_not_of("0123456789.,", start) != std::string_view::npos)
    return {};
  std::string_view before = text.substr(0, start);
  if (before.starts_with('-') || before.starts_with('+')) before.remove_prefix(1);
  if (before.ends_with('-')) before.remove_suffix(1);
  const std::string_view after = text.substr(end);
  const auto is_sign = [](std::string_view sign) {
    return std::ranges::count(std::array{"$", "€", "£", "¥", "₹", "%"}, sign) != 0;
  };
  if (after.empty()) return is_sign(before) ? before : "";
  if (!before.empty() || after.size() > kLongestUnit) return {};
  // Hexadecimal digits and the classes of statuses, such as 4xx, are not units.
  const bool is_word = std::ranges::all_of(after, absl::ascii_isalpha) &&
                       after.find_first_not_of("abcdefxABCDEFX") != std::string_view::npos;
  return is_sign(after) || after[0] == ' ' || is_word ? after : "";
}

Intrinsic CompareValuesIntrinsic() {
  return {.name = "comparevalues",
          .signatures = "(a: verbatim, b: verbatim): optional int",
          .doc =
              "-1, 0 or 1 as a is less than, equal to or greater than b. 5.50 and 5.5 are equal. "
              "It is absent if a placeholder such as NA meets a number, a time "
              "or another placeholder.",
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

Intrinsic SortableIntrinsic() {
  return {.name = "sortable",
          .signatures = "(text: verbatim): verbatim",
          .doc =
              "The text itself. An amount or a date that would not sort by its value, such as $12, "
              "900MB or 9/3/24, stops the job.",
          .bind = Always<RequireSortable>};
}

}  // namespace szl
