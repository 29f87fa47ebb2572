#include "codec/json/protobuf_forms.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

#include "codec/duration.h"
#include "codec/time/calendar.h"
#include "codec/time/scanner.h"

namespace szl {
namespace {

constexpr int64_t kFirstTimestampSecond = DaysFromDate({.year = 1}) * kSecondsPerDay;
constexpr int64_t kLongestDuration = 315'576'000'000;  // Ten thousand years.

// A user may declare a type of the same name.
bool HasFields(const Type& tuple, std::initializer_list<Kind> kinds) {
  return std::ranges::equal(tuple.fields, kinds, {},
                            [](const Field& field) { return field.type->kind; });
}

// Nothing, or a point and one to nine digits.
bool ScanNanos(TimeScanner& in, int64_t& nanos) {
  if (!in.Take('.')) return true;
  const int count = in.UpToDigits(9, nanos);
  for (int i = count; i < 9; ++i) nanos *= 10;
  return count != 0;
}

// With 0, 3, 6 or 9 digits.
std::string FormatNanos(int64_t nanos) {
  if (nanos == 0) return "";
  std::string text = fmt::format(".{:09}", nanos);
  while (text.ends_with("000")) text.resize(text.size() - 3);
  return text;
}

}  // namespace

WellKnown WellKnownOf(const Type& tuple) {
  using enum Kind;
  constexpr std::string_view kPackage = "google.protobuf.";
  if (!tuple.is_message || !tuple.name.starts_with(kPackage)) return WellKnown::kNone;
  const std::string_view name = std::string_view(tuple.name).substr(kPackage.size());
  if (name == "Timestamp" && HasFields(tuple, {kInt, kInt})) return WellKnown::kTimestamp;
  if (name == "Duration" && HasFields(tuple, {kInt, kInt})) return WellKnown::kDuration;
  if (name == "Any" && HasFields(tuple, {kString, kBytes})) return WellKnown::kAny;
  if (name == "Value" && HasFields(tuple, {kInt, kFloat, kString, kBool, kTuple, kTuple})) {
    return WellKnown::kValue;
  }
  if (name == "FieldMask" && HasFields(tuple, {kArray}) &&
      tuple.fields[0].type->element.type->kind == kString) {
    return WellKnown::kFieldMask;
  }
  const bool wraps = (name.ends_with("Value") || name == "Struct") && tuple.fields.size() == 1 &&
                     tuple.fields[0].type->kind != kTuple;
  return wraps ? WellKnown::kWrapper : WellKnown::kNone;
}

std::string LowerCamelCase(std::string_view snake_case) {
  std::string name;
  for (size_t i = 0; i < snake_case.size(); ++i) {
    if (snake_case[i] == '_') continue;
    name += i > 0 && snake_case[i - 1] == '_' ? absl::ascii_toupper(snake_case[i]) : snake_case[i];
  }
  return name;
}

std::string SnakeCase(std::string_view camel_case) {
  std::string name;
  for (const char c : camel_case) {
    if (absl::ascii_isupper(c)) name += '_';
    name += absl::ascii_tolower(c);
  }
  return name;
}

bool DecodeBase64(std::string_view text, std::string& bytes) {
  const absl::string_view view(text.data(), text.size());
  return absl::Base64Unescape(view, &bytes) || absl::WebSafeBase64Unescape(view, &bytes);
}

std::string EncodeBase64(std::string_view bytes) {
  return absl::Base64Escape({bytes.data(), bytes.size()});
}

std::optional<SecondsAndNanos> ParseTimestamp(std::string_view text) {
  TimeScanner in(text);
  WrittenTime time;
  SecondsAndNanos value;
  const bool is_valid = in.Digits<4>(time.date.year) && in.Take('-') &&
                        in.Digits<2>(time.date.month) && in.Take('-') &&
                        in.Digits<2>(time.date.day) && (in.Take('T') || in.Take('t')) &&
                        in.Digits<2>(time.hour) && in.Take(':') && in.Digits<2>(time.minute) &&
                        in.Take(':') && in.Digits<2>(time.second) && ScanNanos(in, value.nanos) &&
                        in.Offset(time.offset) && in.at_end() && time.IsValid();
  if (!is_valid) return std::nullopt;
  value.seconds = time.LocalSeconds() - time.offset.value_or(0);
  if (value.seconds < kFirstTimestampSecond || value.seconds > kLastSecond) return std::nullopt;
  return value;
}

std::optional<SecondsAndNanos> ParseDuration(std::string_view text) {
  TimeScanner in(text);
  SecondsAndNanos value;
  const int64_t sign = in.Take('-') ? -1 : 1;
  if (!in.Number(12, value.seconds) || !ScanNanos(in, value.nanos) || !in.Take('s') ||
      !in.at_end() || value.seconds > kLongestDuration) {
    return std::nullopt;
  }
  return SecondsAndNanos{sign * value.seconds, sign * value.nanos};
}

std::optional<std::string> FormatTimestamp(SecondsAndNanos value) {
  if (value.seconds < kFirstTimestampSecond || value.seconds > kLastSecond || value.nanos < 0 ||
      value.nanos >= kNanosPerSecond) {
    return std::nullopt;
  }
  const Date date = DateFromDays(FloorDivide(value.seconds, kSecondsPerDay));
  const int64_t clock = FloorModulo(value.seconds, kSecondsPerDay);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", date.year, date.month, date.day,
                     clock / kSecondsPerHour, clock / kSecondsPerMinute % 60, clock % 60,
                     FormatNanos(value.nanos));
}

std::optional<std::string> FormatDuration(SecondsAndNanos value) {
  const bool is_negative = value.seconds < 0 || value.nanos < 0;
  if (value.seconds < -kLongestDuration || value.seconds > kLongestDuration ||
      value.nanos <= -kNanosPerSecond || value.nanos >= kNanosPerSecond ||
      (is_negative && (value.seconds > 0 || value.nanos > 0))) {
    return std::nullopt;
  }
  return fmt::format("{}{}{}s", is_negative ? "-" : "", std::abs(value.seconds),
                     FormatNanos(std::abs(value.nanos)));
}

}  // namespace szl
