#include "formats/decimal_mark.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <string>

#include "codec/placeholders.h"
#include "runtime/fatal.h"
#include "runtime/number.h"
#include "runtime/strings.h"

namespace szl {
namespace {

std::string_view TakeLeadingDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, absl::ascii_isdigit));
  text.remove_prefix(digits.size());
  return digits;
}

// The other mark, an apostrophe, or a space of some width.
bool TakeThousandsMark(std::string_view& text, char decimal_mark) {
  for (const std::string_view mark :
       {decimal_mark == ',' ? "." : ",", "'", "\u2019", " ", "\u00A0", "\u202F"}) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

// Rewrites a number in plain form, such as 1400.5. Nothing if it is not valid with this decimal
// mark.
std::optional<std::string> RespellNumber(std::string_view text, char mark) {
  std::string plain(text.substr(0, text.starts_with('-') || text.starts_with('+') ? 1 : 0));
  text.remove_prefix(plain.size());
  const std::string_view lead = TakeLeadingDigits(text);
  if (lead.empty()) return std::nullopt;
  plain += lead;
  while (lead.size() <= 3 && lead[0] != '0' && TakeThousandsMark(text, mark)) {
    const std::string_view group = TakeLeadingDigits(text);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (text.starts_with(mark)) {
    plain.append(".").append(text.substr(1));
  } else if (!text.empty()) {
    return std::nullopt;
  }
  return ParseNumber(plain) ? std::optional(plain) : std::nullopt;
}

bool IsOnlyDigits(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isdigit); }

struct PlainNumber {
  bool operator()(Context& context, const Value* args, Value& result) const {
    const std::string_view text = args[0].text();
    const std::string_view mark = args[1].text();
    if (!mark.empty() && mark != "." && mark != ",")
      return context.Undefined("{text} is not a decimal mark", mark);
    std::optional<std::string> plain;
    if (!IsOnlyDigits(text)) plain = RespellNumber(text, mark.empty() ? '.' : mark[0]);
    if (!IsOnlyDigits(text) && mark.empty()) {
      const std::optional<std::string> with_comma = RespellNumber(text, ',');
      // Fatal, not undefined: orelse() would silently drop exactly the values over a thousand.
      if (plain && with_comma && plain != with_comma) {
        throw FatalError{fmt::format(
            "\"{}\" is {} with --decimal=point, and {} with --decimal=comma; give one of them",
            text, *plain, *with_comma)};
      }
      if (!plain) plain = with_comma;
    }
    result = plain ? CopyBytes(context.heap, *plain) : Retain(args[0]);
    return true;
  }
};

}  // namespace

bool IsNumberOfAnyLocale(std::string_view text) {
  return RespellNumber(text, '.') || RespellNumber(text, ',');
}

void DecimalSigns::Add(std::string_view cell) {
  if (IsOnlyDigits(cell)) return void(++numbers);
  const bool fits_point = RespellNumber(cell, '.').has_value();
  const bool fits_comma = RespellNumber(cell, ',').has_value();
  if (!fits_point && !fits_comma) return void(others += IsPlaceholder(cell) ? 0 : 1);
  ++numbers;
  needs_point |= !fits_comma;
  needs_comma |= !fits_point;
  are_plain &= ParseNumber(cell).has_value();
}

TableDecimalSigns::TableDecimalSigns(std::span<const DecimalSigns> columns, bool has_semicolons)
    : has_semicolons_(has_semicolons) {
  for (const DecimalSigns& column : columns) {
    needs_point_ |= column.is_numeric() && column.needs_point;
    needs_comma_ |= column.is_numeric() && column.needs_comma;
  }
}

// In a comma-separated file, another column's "1,2" may be a list, so it makes this column unclear
// without proving a decimal comma.
DecimalMark TableDecimalSigns::MarkOf(const DecimalSigns& column) const {
  using enum DecimalMark;
  if (!column.is_numeric()) return kPlain;
  const DecimalMark point = column.are_plain ? kPlain : kPoint;
  if (column.needs_point != column.needs_comma) return column.needs_point ? point : kComma;
  if (needs_point_ && !needs_comma_) return point;
  if (needs_comma_ && !needs_point_ && has_semicolons_) return kComma;
  return needs_comma_ || has_semicolons_ || !column.are_plain ? kUnclear : kPlain;
}

Intrinsic PlainNumberIntrinsic() {
  return {.name = "plainnumber",
          .signatures = "(text: verbatim, mark: string): verbatim",
          .doc =
              "A number as a spreadsheet writes it, such as 1.400,5, respelt as 1400.5. Other text "
              "stays as it is. The decimal mark is \".\" or \",\". With \"\" it may be either, and "
              "a number that could be two, such as 1.400, stops the job.",
          .bind = [](const CallSite&) { return MakeRoutine(PlainNumber()); }};
}

}  // namespace szl
