// Writes decimal digits eight at a time, so that no branch depends on how many there are.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace szl {

inline constexpr uint64_t kEightDigitsLimit = 100'000'000;

// The room that WriteDigits needs, which is more than it keeps.
inline constexpr size_t kDigitsRoom = 32;

// A digit's value in each byte, the first in the lowest. `value` is below kEightDigitsLimit. Each
// step splits all the parts at once, with a multiplication and a shift in place of a division.
inline uint64_t EightDigits(uint64_t value) {
  const uint64_t fours = value / 10'000 | value % 10'000 << 32;
  const uint64_t hundreds = fours * 10'486 >> 20 & 0x7f'0000'007f;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = twos * 103 >> 10 & 0xf'000f'000f'000f;
  return tens | (twos - 10 * tens) << 8;
}

// Writes all eight bytes of `digits` as characters.
inline void StoreDigits(uint64_t digits, char* out) {
  digits |= 0x3030'3030'3030'3030;
  std::memcpy(out, &digits, sizeof digits);
}

// These return the end of the text.
inline char* WriteDigits(uint64_t value, char* out) {
  if (value >= kEightDigitsLimit) {
    out = WriteDigits(value / kEightDigitsLimit, out);
    StoreDigits(EightDigits(value % kEightDigitsLimit), out);
    return out + 8;
  }
  const uint64_t digits = EightDigits(value);
  const int zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  StoreDigits(digits >> 8 * zeros, out);
  return out + 8 - zeros;
}

inline char* WriteDigits(int64_t value, char* out) {
  const auto bits = static_cast<uint64_t>(value);
  *out = '-';
  return WriteDigits(value < 0 ? -bits : bits, out + (value < 0 ? 1 : 0));
}

}  // namespace szl
