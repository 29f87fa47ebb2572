#include "query/bind/appearance.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "codec/duration.h"
#include "codec/time/parse.h"
#include "runtime/number.h"

namespace szl::query {

Appearance AppearanceOf(const SchemaField* sampled) {
  if (sampled == nullptr) return Appearance::kUnknown;
  if (sampled->sampled_type == "time") return Appearance::kTime;
  if (sampled->decimal_mark == DecimalMark::kPoint) return Appearance::kPointNumber;
  if (sampled->decimal_mark == DecimalMark::kComma) return Appearance::kCommaNumber;
  if (sampled->decimal_mark == DecimalMark::kUnclear) return Appearance::kUnclearNumber;
  if (sampled->example.empty() || ParseNumber(sampled->example)) return Appearance::kUnknown;
  TimeZone utc = TimeZone::Utc();
  if (ParseTime(sampled->example, utc)) return Appearance::kTime;
  if (!TimeFormatsOf(sampled->example).empty()) return Appearance::kAmbiguousDate;
  if (ReadDuration(sampled->example)) return Appearance::kDuration;
  return UnitOf(sampled->example).empty() ? Appearance::kUnknown : Appearance::kAmount;
}

std::vector<std::string> TimeFormatsOf(std::string_view text) {
  TimeZone utc = TimeZone::Utc();
  std::vector<std::string> formats;
  const auto add_if_fits = [&](const std::string& format, std::string_view part) {
    if (ParseFormattedTime(format, part, utc)) formats.push_back(format);
  };
  constexpr std::array kDates = {"%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y",
                                 "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y",
                                 "%d-%b-%y", "%d %b %Y", "%b %d, %Y"};
  for (const std::string date : kDates) {
    for (const char* clock : {"", " %R", " %T", " %I:%M %p", " %r"})
      add_if_fits(date + clock, text);
  }
  // The date alone is a start, if the time after it has some other format.
  if (formats.empty()) {
    for (const char* date : kDates) add_if_fits(date, text.substr(0, text.find(' ')));
  }
  for (const char* clock : {"%I:%M %p", "%r"}) add_if_fits(clock, text);
  // With a leading zero, times of day do sort as text.
  if (text.find(':') == 1) add_if_fits("%R", text);
  return formats;
}

std::string_view UnitOf(std::string_view text) {
  constexpr size_t kLongestUnit = 4;
  const size_t start = text.find_first_of("0123456789");
  if (start == std::string_view::npos) return {};
  const size_t end = text.find_last_of("0123456789") + 1;
  if (text.substr(0, end).find_first_not_of("0123456789.,", start) != std::string_view::npos)
    return {};
  const std::string_view before = text.substr(0, start);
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

}  // namespace szl::query
