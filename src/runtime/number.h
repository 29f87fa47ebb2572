// The language's `number`: an exact integer while it is whole, and otherwise a float.
//
// It takes the word and the extent of a Value. A whole number is their 128 bits, in two's
// complement. Its size is under 2^126, which leaves some extents free: one marks a float, whose
// bits are the word, and another an absent value.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/value.h"

namespace szl {

using Int128 = __int128;

class Number {
 public:
  static constexpr uint64_t kFloatExtent = Value::kAbsent + 1;
  // A whole number is at least -kWholeLimit, and less than kWholeLimit.
  static constexpr Int128 kWholeLimit = Int128{1} << 126;

  Number() = default;
  explicit Number(const Value& value) : low_(value.word), high_(value.extent) {}

  static Number Int(int64_t value) { return Number(Int128{value}); }
  static Number Uint(uint64_t value) { return Number(Int128{value}); }
  // Nothing if it is beyond kWholeLimit.
  static std::optional<Number> Whole(Int128 value) {
    if (value < -kWholeLimit || value >= kWholeLimit) return std::nullopt;
    return Number(value);
  }
  // 2.0 becomes the whole number 2. A float beyond 2^53 stays a float, since it was probably
  // rounded.
  static Number Float(double value) {
    if (value >= -0x1p53 && value <= 0x1p53) {
      const auto whole = static_cast<int64_t>(value);
      if (static_cast<double>(whole) == value) return Int(whole);
    }
    return Number(Value{std::bit_cast<uint64_t>(value), kFloatExtent});
  }

  Value value() const { return {low_, high_}; }

  bool is_whole() const { return high_ != kFloatExtent; }
  // Whole, and within the range of an int.
  bool is_int() const { return high_ == static_cast<uint64_t>(as_int() >> 63); }

  // Each requires that the number is of that sort.
  int64_t as_int() const { return static_cast<int64_t>(low_); }
  Int128 as_whole() const { return static_cast<Int128>(__uint128_t{high_} << 64 | low_); }
  double as_float() const { return std::bit_cast<double>(low_); }

  // The nearest float.
  double ToFloat() const {
    if (is_int()) return static_cast<double>(as_int());
    return is_whole() ? static_cast<double>(as_whole()) : as_float();
  }
  // Rounded towards zero. Nothing for NaN, or beyond kWholeLimit.
  std::optional<Int128> Truncate() const;
  // Equal numbers have one canonical form, with the same bits. It is whole if it can be.
  Number Canonical() const;

 private:
  explicit Number(Int128 value)
      : low_(static_cast<uint64_t>(value)), high_(static_cast<uint64_t>(value >> 64)) {}

  uint64_t low_ = 0;
  uint64_t high_ = 0;
};

// The rare case of `<=>`: one number is whole and the other is not.
std::partial_ordering CompareWholeWithFloat(Int128 whole, double other);

// Exact, even where a whole number has no float of its own. NaN is unordered.
inline std::partial_ordering operator<=>(Number a, Number b) {
  if (a.is_whole() && b.is_whole()) return a.as_whole() <=> b.as_whole();
  if (a.is_whole()) return CompareWholeWithFloat(a.as_whole(), b.as_float());
  if (b.is_whole()) return 0 <=> CompareWholeWithFloat(b.as_whole(), a.as_float());
  return a.as_float() <=> b.as_float();
}
inline bool operator==(Number a, Number b) { return std::is_eq(a <=> b); }

// Negative, zero or positive. NaN comes after every other number.
int Compare(Number a, Number b);

// The cause of a whole result that is beyond kWholeLimit.
inline constexpr const char* kNumberTooLarge = "the result is a whole number too large to be exact";

// Each gives nothing if a whole result is beyond kWholeLimit, or if a divisor is zero.
std::optional<Number> Add(Number a, Number b);
std::optional<Number> Subtract(Number a, Number b);
std::optional<Number> Multiply(Number a, Number b);
std::optional<Number> Remainder(Number a, Number b);  // It has the sign of `a`.
std::optional<double> Divide(Number a, Number b);

// All of the text must be a finite decimal number, with an optional sign, fraction and exponent.
// A whole one without an exponent is read exactly, or refused if it is beyond kWholeLimit.
std::optional<Number> ParseNumber(std::string_view text);

// The shortest text that reads back as the same number.
void AppendNumber(Number number, std::string& out);

}  // namespace szl
