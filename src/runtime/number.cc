#include "runtime/number.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

namespace szl {
namespace {

constexpr auto kWholeLimitAsFloat = static_cast<double>(Number::kWholeLimit);

bool IsNan(Number number) { return !number.is_whole() && std::isnan(number.as_float()); }

bool IsDecimalDigit(char c) { return c >= '0' && c <= '9'; }

std::optional<Number> ParseWholeNumber(std::string_view digits, bool is_negative) {
  Int128 whole = 0;
  for (const char digit : digits) {
    if (whole > Number::kWholeLimit / 10) return std::nullopt;
    whole = whole * 10 + (digit - '0');
  }
  return Number::Whole(is_negative ? -whole : whole);
}

}  // namespace

std::optional<Int128> Number::Truncate() const {
  if (is_whole()) return as_whole();
  if (as_float() >= -kWholeLimitAsFloat && as_float() < kWholeLimitAsFloat) {
    return static_cast<Int128>(as_float());
  }
  return std::nullopt;
}

Number Number::Canonical() const {
  if (is_whole() || std::trunc(as_float()) != as_float()) return *this;
  const std::optional<Int128> whole = Truncate();
  return whole ? Number(*whole) : *this;
}

std::partial_ordering CompareWholeWithFloat(Int128 whole, double other) {
  // Rounding keeps order, so only a tie needs a closer look. `other` is then whole too.
  const std::partial_ordering order = Number::Whole(whole)->ToFloat() <=> other;
  return std::is_eq(order) ? whole <=> static_cast<Int128>(other) : order;
}

int Compare(Number a, Number b) {
  const std::partial_ordering order = a <=> b;
  if (order == std::partial_ordering::unordered) return int{IsNan(a)} - int{IsNan(b)};
  return int{std::is_gt(order)} - int{std::is_lt(order)};
}

std::optional<Number> Add(Number a, Number b) {
  if (a.is_whole() && b.is_whole()) return Number::Whole(a.as_whole() + b.as_whole());
  return Number::Float(a.ToFloat() + b.ToFloat());
}

std::optional<Number> Subtract(Number a, Number b) {
  if (a.is_whole() && b.is_whole()) return Number::Whole(a.as_whole() - b.as_whole());
  return Number::Float(a.ToFloat() - b.ToFloat());
}

std::optional<Number> Multiply(Number a, Number b) {
  if (!a.is_whole() || !b.is_whole()) return Number::Float(a.ToFloat() * b.ToFloat());
  Int128 product = 0;
  if (__builtin_mul_overflow(a.as_whole(), b.as_whole(), &product)) return std::nullopt;
  return Number::Whole(product);
}

std::optional<Number> Remainder(Number a, Number b) {
  if (b.ToFloat() == 0) return std::nullopt;
  if (a.is_whole() && b.is_whole()) return Number::Whole(a.as_whole() % b.as_whole());
  return Number::Float(std::fmod(a.ToFloat(), b.ToFloat()));
}

std::optional<double> Divide(Number a, Number b) {
  if (b.ToFloat() == 0) return std::nullopt;
  return a.ToFloat() / b.ToFloat();
}

std::optional<Number> ParseNumber(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDecimalDigit));
  const std::string_view rest = text.substr(digits.size());
  const bool has_point = rest.starts_with('.');
  if (digits.empty() && !has_point) return std::nullopt;
  const bool is_whole =
      rest.empty() || (has_point && rest.find_first_not_of('0', 1) == std::string_view::npos);
  if (is_whole && !digits.empty()) return ParseWholeNumber(digits, is_negative);

  double value = 0;
  const auto [stop, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || stop != text.end() || !std::isfinite(value)) return std::nullopt;
  return Number::Float(is_negative ? -value : value);
}

void AppendNumber(Number number, std::string& out) {
  if (number.is_int()) {
    const fmt::format_int digits(number.as_int());
    out.append(digits.data(), digits.size());
  } else if (number.is_whole()) {
    fmt::format_to(std::back_inserter(out), "{}", number.as_whole());
  } else if (IsNan(number)) {
    out += "nan";  // Its sign depends on the processor.
  } else {
    fmt::format_to(std::back_inserter(out), "{}", number.as_float());
  }
}

}  // namespace szl
