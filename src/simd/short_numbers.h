// Short numbers, read a word at a time from padded text. There is no loop, whose end
// would be mispredicted whenever the length changes. Each function returns false for other text.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace szl::simd {

inline constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;

// The first `size` characters at `text`, less '0', in the high bytes. The low bytes are 0.
inline uint64_t LoadDigits(const char* text, size_t size) {
  uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return (word ^ '0' * kEachByte) << 8 * (8 - size);
}

// The top bit of the first byte that is over 9, and perhaps those of later bytes.
inline uint64_t NonDigits(uint64_t digits) {
  return (digits | (digits + (127 - 9) * kEachByte)) & 0x80 * kEachByte;
}

// Joins neighbours into numbers of two digits, then four, then eight.
inline uint64_t ValueOfDigits(uint64_t digits) {
  const uint64_t pairs = (digits * (1 + (10 << 8)) >> 8) & 0x00FF'00FF'00FF'00FF;
  const uint64_t fours = (pairs * (1 + (100 << 16)) >> 16) & 0x0000'FFFF'0000'FFFF;
  return fours * (1 + (uint64_t{10'000} << 32)) >> 32;
}

// Up to 16 of them.
[[gnu::always_inline]] inline bool ReadShortDigits(std::string_view text, uint64_t& number) {
  if (text.size() - 1 >= 8) [[unlikely]] {
    if (text.size() - 1 >= 16) return false;
    const uint64_t high = LoadDigits(text.data(), text.size() - 8);
    const uint64_t low = LoadDigits(text.data() + text.size() - 8, 8);
    number = ValueOfDigits(high) * 100'000'000 + ValueOfDigits(low);
    return (NonDigits(high) | NonDigits(low)) == 0;
  }
  const uint64_t digits = LoadDigits(text.data(), text.size());
  number = ValueOfDigits(digits);
  return NonDigits(digits) == 0;
}

// The same after a minus sign, if there is one. Gives the bits of an int.
[[gnu::always_inline]] inline bool ReadShortInt(std::string_view text, uint64_t& bits) {
  const uint64_t is_negative = *text.data() == '-' ? 1 : 0;
  uint64_t magnitude = 0;
  if (!ReadShortDigits({text.data() + is_negative, text.size() - is_negative}, magnitude))
    return false;
  bits = (magnitude ^ (0 - is_negative)) + is_negative;
  return true;
}

// Takes the decimal point out of `digits`: those before it move up into its
// place. `others` are their NonDigits, and not 0. False unless those are just one point.
[[gnu::always_inline]] inline bool DropPoint(uint64_t& digits, uint64_t others) {
  const uint64_t point = others >> 7;
  if (!std::has_single_bit(point) || (digits & point * 0xFF) != point * ('.' ^ '0')) return false;
  digits = (digits & (point - 1)) << 8 | (digits & -(point << 8));
  return true;
}

// Up to 15 digits, with a sign and a point. Gives the bits of a float. The digits and the power of
// ten are both exact floats, so their quotient is correctly rounded.
[[gnu::always_inline]] inline bool ReadShortDecimal(std::string_view text, uint64_t& bits) {
  // By the place of the point among the last 16 characters.
  static constexpr double kDivisors[] = {1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8, 1e7,
                                         1e6,  1e5,  1e4,  1e3,  1e2,  1e1,  1,   1};
  const uint64_t is_negative = *text.data() == '-' ? 1 : 0;
  const char* const start = text.data() + is_negative;
  const size_t size = text.size() - is_negative;
  uint64_t whole = 0;
  size_t place = 0;
  if (size - 1 < 8) {
    uint64_t digits = LoadDigits(start, size);
    const uint64_t others = NonDigits(digits);
    if (others != 0 && (size == 1 || !DropPoint(digits, others))) return false;
    whole = ValueOfDigits(digits);
    place = 8 + std::countr_zero(others) / 8;
  } else if (size - 1 < 16) {
    uint64_t high = LoadDigits(start, size - 8);
    uint64_t low = LoadDigits(start + size - 8, 8);
    const uint64_t high_others = NonDigits(high);
    const uint64_t low_others = NonDigits(low);
    if (low_others != 0    ? high_others != 0 || !DropPoint(low, low_others)
        : high_others != 0 ? !DropPoint(high, high_others)
                           : size == 16)
      return false;
    whole = ValueOfDigits(high) * (low_others != 0 ? 10'000'000 : 100'000'000) + ValueOfDigits(low);
    place =
        (high_others != 0 ? std::countr_zero(high_others) : 64 + std::countr_zero(low_others)) / 8;
  } else {
    return false;
  }
  const double magnitude = static_cast<double>(static_cast<int64_t>(whole)) / kDivisors[place];
  bits = std::bit_cast<uint64_t>(magnitude) | is_negative << 63;
  return true;
}

}  // namespace szl::simd
