#include "check/remedy.h"

#include "check/constructs.h"
#include "types/spelling.h"

namespace szl::check {

std::string ConversionRemedy(const CheckContext& context, const tree::Expr* expr,
                             const Type* wanted) {
  const Kind from = expr->type->plain().kind;
  const Type& to = wanted->plain();
  const bool converts = from == Kind::kVerbatim ? to.is_simple() && to.kind != from
                                                : from == Kind::kBytes && to.kind == Kind::kString;
  if (!converts) return "";
  return "; write " +
         Excerpt(fmt::format("{}({})", BasicTypeName(to.kind), context.Text(expr->span)));
}

std::string OperandRemedy(const CheckContext& context, const tree::Expr* left,
                          const tree::Expr* right) {
  const auto is_time_and_amount = [](Kind a, Kind b) {
    return a == Kind::kTime && (b == Kind::kTime || b == Kind::kInt || b == Kind::kFloat);
  };
  if (left->type == UntypedAbsent() || right->type == UntypedAbsent())
    return "; `present(x)` tests whether `x` is absent";
  const Kind a = left->type->plain().kind;
  const Kind b = right->type->plain().kind;
  if (is_time_and_amount(a, b) || is_time_and_amount(b, a)) {
    return "; convert to microseconds and back, as in `time(2 * int(HOUR))`";
  }
  if (a == Kind::kTime && b == Kind::kString && context.Text(right->span).starts_with('"'))
    return "; write " + Excerpt(fmt::format("T{}", context.Text(right->span)));
  return ConversionRemedy(context, left, right->type) +
         ConversionRemedy(context, right, left->type);
}

std::string_view ForeignNameRemedy(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kRemedies[] = {
      {" print printf println puts echo ",
       "; to print a line, write `emit stdout <- format(...);`"},
      {" sprintf ", "; it is `format` here"},
      {" strftime date_format to_char ", "; it is `formattime(format, t)` here"},
      {" strptime to_timestamp mktime ",
       "; it is `parsetime(format, s)` here, or `fromunix(x)` for a number"},
      {" date_trunc time_bucket ", "; it is `truncto(t, \"5m\")` here"},
      {" tolower lower ascii_downcase ", "; it is `lowercase` here"},
      {" toupper upper ascii_upcase ", "; it is `uppercase` here"},
      {" substr substring ",
       "; take a slice, as in `s[0:3]`, which counts from 0 and leaves out the end"},
      {" gsub sub regexp_replace ", "; it is `regexreplace(pattern, s, replacement)` here"},
      {" replace ", "; it is `strreplace(s, old, new, true)` here"},
      {" length strlen ", "; it is `len` here"},
      {" index instr strpos ", "; it is `strfind(part, s)` here, which counts from 0"},
      {" coalesce ifnull nvl ", "; it is `orelse(x, fallback)` here"},
      {" tonumber atoi ", "; write `int(s, 10)` or `float(s)`"},
      {" tostring str ", "; write `string(x)`"},
      {" test regexp_matches ", "; it is `match(pattern, s)` here"},
      {" NF ", "; write `len(fields(string(input)))`"},
      {" NR FNR ", "; `input_key` is the record's number in its file, from 0"},
      {" FILENAME ", "; it is `input_file` here"},
  };
  for (const auto& [names, remedy] : kRemedies) {
    if (names.find(fmt::format(" {} ", name)) != std::string_view::npos) return remedy;
  }
  return "";
}

}  // namespace szl::check
