// Writes decimal digits eight at a time, so that no branch depends on how many there are.
#pragma once

#include <array>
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
inline char* WriteUpToEightDigits(uint64_t value, char* out) {
  // The count does not wait for the digits, so the caller can go on to its next number meanwhile.
  static constexpr std::array<uint32_t, 9> kLeastOfMore = {
      0, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  const uint64_t rough = std::bit_width(value | 1) * 1233 >> 12;  // That is times log10(2).
  const uint64_t count = rough + (value >= kLeastOfMore[rough] ? 1 : 0);
  StoreDigits(EightDigits(value) >> 8 * (8 - count), out);
  return out + count;
}

inline char* WriteDigits(uint64_t value, char* out) {
  if (value < kEightDigitsLimit) return WriteUpToEightDigits(value, out);
  out = WriteDigits(value / kEightDigitsLimit, out);
  StoreDigits(EightDigits(value % kEightDigitsLimit), out);
  return out + 8;
}

inline char* WriteDigits(int64_t value, char* out) {
  const auto bits = static_cast<uint64_t>(value);
  if (bits < kEightDigitsLimit) return WriteUpToEightDigits(bits, out);
  *out = '-';
  return WriteDigits(value < 0 ? -bits : bits, out + (value < 0 ? 1 : 0));
}

}  // namespace szl
