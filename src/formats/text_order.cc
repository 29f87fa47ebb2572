#include "formats/text_order.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "codec/natural_order.h"
#include "codec/time/parse.h"
#include "codec/time/scanner.h"
#include "codec/value_text.h"
#include "formats/decimal_mark.h"
#include "intrinsics/groups.h"
#include "runtime/fatal.h"
#include "runtime/strings.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

// A month's name and then a number, perhaps after a weekday or a day: "Mar  9 10:00", "Mar-24".
bool StartsWithMonth(std::string_view text) {
  TimeScanner in(text);
  const auto take_gap = [&] {
    const bool has_mark = in.Take(',') || in.Take('-');
    return in.TakeSpace() || has_mark;
  };
  int64_t number = 0;
  if ((in.Name(kWeekdayNames, number) || in.Number(2, number)) && !take_gap()) return false;
  return absl::ascii_isupper(in.Peek()) && in.Name(kMonthNames, number) && take_gap() &&
         in.AtDigit();
}

// The formats of `parsetime` that fit a date such as 05/01/2025, which is January to some and May
// to others, or a time of day such as 9:05.
std::vector<std::string> TimeFormatsOf(std::string_view text) {
  std::vector<std::string> formats;
  const size_t lead = std::min(text.find_first_not_of("0123456789"), text.size());
  if (lead > 2 || lead == text.size()) return formats;
  TimeZone utc = TimeZone::Utc();
  const auto add_if_fits = [&](const std::string& format, std::string_view part) {
    if (ParseFormattedTime(format, part, utc)) formats.push_back(format);
  };
  if (lead == 0) {
    if (!StartsWithMonth(text)) return formats;
    for (const char* date : {"%b %d %T", "%b-%y", "%A, %B %d, %Y"}) add_if_fits(date, text);
    return formats;
  }
  if (text[lead] == ':') {
    for (const char* clock : {"%I:%M %p", "%r"}) add_if_fits(clock, text);
    // With a leading zero, times of day do sort as text.
    if (lead == 1) add_if_fits("%R", text);
    return formats;
  }
  const std::string_view day = text.substr(0, text.find_first_of(" ,"));
  if (std::ranges::count(day, text[lead]) != 2) return formats;
  constexpr std::array kDates = {"%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y",
                                 "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%y"};
  for (const std::string date : kDates) {
    for (const char* clock : {"", " %R", " %T", " %I:%M %p", " %r", ", %T", ", %r"})
      add_if_fits(date + clock, text);
  }
  // If the clock has some other format, the date's alone is still a help to the user.
  if (formats.empty()) {
    for (const char* date : kDates) add_if_fits(date, day);
  }
  return formats;
}

struct Amount {
  std::string_view currency;  // The `$` of $12K, or the `CHF ` of CHF 12.
  std::string_view unit;      // The `K`, or the ` kg` of 12 kg.
};

// A currency's sign or code, or a percent sign.
bool IsSign(std::string_view text) {
  if (text.ends_with(' ')) text.remove_suffix(1);
  return std::ranges::any_of(std::array{"$", "€", "£", "¥", "₹", "%", "USD", "EUR", "GBP", "CHF"},
                             [&](const char* sign) { return text.ends_with(sign); });
}

// Such as the K, MB or GiB that multiplies a number.
bool IsScale(std::string_view text) {
  if (text.starts_with(' ')) text.remove_prefix(1);
  return text.find_first_of("kKMGT") == 0 &&
         text.find_first_not_of("iBb", 1) == std::string_view::npos;
}

// Hexadecimal digits and the classes of statuses, such as 4xx, are not units.
bool IsUnit(std::string_view text) {
  const bool is_word = std::ranges::all_of(text, absl::ascii_isalpha) &&
                       text.find_first_not_of("abcdefxABCDEFX") != std::string_view::npos;
  return is_word || text.starts_with(' ') || IsSign(text);
}

// A number that may have a currency, a unit, or marks between its thousands.
std::optional<Amount> ReadAmount(std::string_view text) {
  constexpr size_t kLongestUnit = 4;
  const size_t start = std::ranges::find_if(text, absl::ascii_isdigit) - text.begin();
  if (start == text.size() || start > kLongestUnit + 1) return std::nullopt;
  const size_t end = text.find_last_of("0123456789") + 1;
  Amount amount = {text.substr(0, start), text.substr(end)};
  if (amount.currency.starts_with('-')) amount.currency.remove_prefix(1);
  if (amount.currency.ends_with('-')) amount.currency.remove_suffix(1);
  const bool fits = amount.unit.size() <= kLongestUnit &&
                    (amount.currency.empty() || IsSign(amount.currency)) &&
                    (amount.unit.empty() || IsUnit(amount.unit));
  const std::string_view digits = text.substr(start, end - start);
  // Some addresses, such as 10.200.100.123, would pass for numbers.
  const bool may_be_address = std::ranges::count(digits, '.') == 3;
  return fits && !may_be_address && (ParseNumber(digits) || IsNumberOfAnyLocale(digits))
             ? std::optional(amount)
             : std::nullopt;
}

enum class Meaning : uint8_t {
  kValue,        // A number, a duration or a time, which sorts as it should.
  kHiddenValue,  // $12, 900MB, 1.2K or 9/3/24.
  kEither,       // 12 kg, 3M or "May 5 party" may be an amount or a date, or a name.
  kWord,
};

Meaning MeaningOf(std::string_view text) {
  if (NaturalRankOf(text).text_class != NaturalRank::Class::kText) return Meaning::kValue;
  if (const std::optional<Amount> amount = ReadAmount(text)) {
    const bool is_size =
        IsScale(amount->unit) && text.find_first_of(".iBb") != std::string_view::npos;
    const bool is_sure =
        !amount->currency.empty() || amount->unit.empty() || IsSign(amount->unit) || is_size;
    return is_sure ? Meaning::kHiddenValue : Meaning::kEither;
  }
  if (!TimeFormatsOf(text).empty()) return Meaning::kHiddenValue;
  return StartsWithMonth(text) ? Meaning::kEither : Meaning::kWord;
}

std::string HowToReadAmount(const Amount& amount, std::string_view name) {
  if (IsScale(amount.unit)) {
    return fmt::format(
        "multiply each by its unit, which `extract \"(?<n>[0-9.]+) ?(?<unit>.*)\" in {}` takes "
        "apart",
        name);
  }
  std::string digits(name);
  for (const std::string_view part : {amount.currency, amount.unit}) {
    if (part.empty() || !IsValidUtf8(part)) continue;
    std::string literal;
    AppendStringLiteral(part, literal);
    digits = fmt::format("strreplace({}, {}, \"\", true)", digits, literal);
  }
  const bool is_bare = amount.currency.empty() && amount.unit.empty();
  return fmt::format("read them as in `number(plainnumber({}, \"{}\"))`{}", digits,
                     is_bare ? "." : "", is_bare ? ", with their decimal mark" : "");
}

// Fatal, not undefined: orelse() and --ignore_undefs would drop just the amounts.
void RequireSortable(Context& /*context*/, const Value* args, Value& result) {
  if (MeaningOf(args[0].text()) == Meaning::kHiddenValue)
    throw FatalError{ExplainFalseOrder(args[0].text(), args[1].text())};
  result = Retain(args[0]);
}

}  // namespace

std::string ExplainFalseOrder(std::string_view example, std::string_view name) {
  const std::optional<Amount> amount =
      StartsWithMonth(example) ? std::nullopt : ReadAmount(example);
  std::string remedy = amount ? HowToReadAmount(*amount, name) : HowToParseTime(example, name);
  if (remedy.empty())
    remedy = fmt::format("say how to read them, with `parsetime(FORMAT, {})`", name);
  std::string literal;
  if (IsValidUtf8(example)) AppendStringLiteral(example, literal);
  return fmt::format("{} such as {} do not sort as text; {}, or write `string({})`",
                     amount ? "amounts" : "times", literal.empty() ? "these" : literal, remedy,
                     name);
}

std::string HowToParseTime(std::string_view example, std::string_view name) {
  std::vector<std::string> calls;
  for (const std::string& format : TimeFormatsOf(example))
    calls.push_back(fmt::format("`parsetime(\"{}\", {})`", format, name));
  return calls.empty() ? ""
                       : fmt::format("say how to read them, as in {}", fmt::join(calls, " or "));
}

void OrderSigns::Add(std::string_view text) {
  constexpr size_t kEnoughValues = 100;
  if (values == kEnoughValues) return;
  ++values;
  const Meaning meaning = MeaningOf(text);
  words += meaning == Meaning::kWord ? 1 : 0;
  sure += meaning == Meaning::kHiddenValue ? 1 : 0;
  doubtful += meaning == Meaning::kEither ? 1 : 0;
  if (false_example.empty() && sure + doubtful != 0) false_example = text;
}

Intrinsic SortableIntrinsic() {
  return {.name = "sortable",
          .signatures = "(text: verbatim, name: string): verbatim",
          .doc =
              "The text itself. An amount or a date that would not sort by its value, such as $12, "
              "900MB or 9/3/24, stops the job, with advice that calls it by this name.",
          .bind = Always<RequireSortable>};
}

}  // namespace szl
