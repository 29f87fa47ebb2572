#include "codec/time/unix_time.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

#include "codec/time/calendar.h"
#include "codec/time/scanner.h"

namespace szl {
namespace {

constexpr int64_t kNanosPerMicro = 1000;

// 0 for the nanosecond.
int64_t MicrosIn(UnixUnit unit) { return static_cast<int64_t>(unit) / kNanosPerMicro; }

std::optional<double> ParseWholeFloat(std::string_view text) {
  const char* const end = text.data() + text.size();
  double value = 0;
  const auto [stop, error] = fast_float::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<UnixUnit> FindUnixUnit(std::string_view name) {
  if (name == "s") return UnixUnit::kSecond;
  if (name == "ms") return UnixUnit::kMillisecond;
  if (name == "us") return UnixUnit::kMicrosecond;
  if (name == "ns") return UnixUnit::kNanosecond;
  return std::nullopt;
}

bool LooksLikeDate(int64_t digits) {
  for (const int64_t clock : {1, 10'000, 1'000'000}) {
    if (digits < 1970'01'01 * clock || digits >= 2100'01'01 * clock) continue;
    const int64_t date = digits / clock;
    return Exists({date / 10'000, date / 100 % 100, date % 100});
  }
  return false;
}

UnixUnit GuessUnixUnit(std::string_view number) {
  return GuessUnixUnit(ParseWholeFloat(number).value_or(0));
}

UnixUnit GuessUnixUnit(double count) {
  return count < 1e11   ? UnixUnit::kSecond
         : count < 1e14 ? UnixUnit::kMillisecond
         : count < 1e17 ? UnixUnit::kMicrosecond
                        : UnixUnit::kNanosecond;
}

std::optional<uint64_t> FromUnixTime(int64_t count, UnixUnit unit) {
  if (count < 0) return std::nullopt;
  if (unit == UnixUnit::kNanosecond) return count / kNanosPerMicro;
  int64_t time = 0;
  if (__builtin_mul_overflow(count, MicrosIn(unit), &time) || !HasDate(time)) return std::nullopt;
  return time;
}

std::optional<uint64_t> FromUnixTime(double count, UnixUnit unit) {
  if (std::isnan(count) || count < 0 || count >= 0x1p63) return std::nullopt;
  const double whole = std::floor(count);
  const std::optional<uint64_t> time = FromUnixTime(static_cast<int64_t>(whole), unit);
  if (!time) return std::nullopt;
  return *time + std::llround((count - whole) * static_cast<double>(MicrosIn(unit)));
}

std::optional<uint64_t> ParseUnixTime(std::string_view number, UnixUnit unit) {
  const char* const end = number.data() + number.size();
  int64_t whole = 0;
  const auto [stop, error] = std::from_chars(number.data(), end, whole);
  if (error != std::errc() || number.starts_with('-')) return std::nullopt;
  TimeScanner in({stop, end});
  int64_t millionths = 0;
  if (in.Take('.')) in.Fraction(millionths);
  if (!in.at_end()) {
    const std::optional<double> with_exponent = ParseWholeFloat(number);
    return with_exponent ? FromUnixTime(*with_exponent, unit) : std::nullopt;
  }
  const std::optional<uint64_t> time = FromUnixTime(whole, unit);
  if (!time) return std::nullopt;
  return *time + millionths * MicrosIn(unit) / kMicrosPerSecond;
}

}  // namespace szl
