// Reads what tables/packing.h writes. These are inline for the loops that decode every row; each
// removes a value from the start of `rest`, or returns false and leaves it as it was.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "tables/packing.h"

namespace szl {

// Reads each byte through `flip`. Fails if the number is cut short, or longer than it need be:
// equal values must have equal bytes.
inline bool TakePackedUint(std::string_view& rest, uint64_t& value, uint8_t flip = 0) {
  if (rest.empty()) return false;
  const uint64_t first = static_cast<uint8_t>(rest[0] ^ flip);
  if (first < kZeroByte) return false;
  size_t size = 0;
  value = first - kZeroByte;
  if (first > kLengthBase) {
    size = first - kLengthBase;
    if (rest.size() <= size || static_cast<uint8_t>(rest[1]) == flip) return false;
    const auto digits = static_cast<uint64_t>(LoadShort(rest.data() + 1, size));
    value = __builtin_bswap64(flip == 0 ? digits : ~digits) >> (64 - 8 * size);
    if (value < kSmallIntegers) return false;
  }
  rest.remove_prefix(size + 1);
  return true;
}

inline bool TakePackedInt(std::string_view& rest, int64_t& value) {
  const bool is_negative = !rest.empty() && static_cast<uint8_t>(rest[0]) < kZeroByte;
  std::string_view after = rest;
  uint64_t bits = 0;
  if (!TakePackedUint(after, bits, is_negative ? 0xff : 0) || bits >= kSignBit) return false;
  value = static_cast<int64_t>(is_negative ? ~bits : bits);
  rest = after;
  return true;
}

// The place of the first byte that is 0 or kEscape, or else the size.
inline size_t FindByteToEscape(std::string_view bytes) {
  using Block = uint8_t __attribute__((vector_size(16)));
  using Halves = uint64_t __attribute__((vector_size(16)));
  size_t at = 0;
  for (; bytes.size() - at >= sizeof(Block); at += sizeof(Block)) {
    const auto found = std::bit_cast<Halves>(LoadWord<Block>(bytes.data() + at) <= kEscape);
    if ((found[0] | found[1]) != 0)
      return at +
             (found[0] != 0 ? std::countr_zero(found[0]) : 64 + std::countr_zero(found[1])) / 8;
  }
  if (bytes.size() - at >= 8) {
    if (const uint64_t found = BytesToEscape(LoadWord<uint64_t>(bytes.data() + at)))
      return at + std::countr_zero(found) / 8;
    at += 8;
  }
  const auto last = static_cast<uint64_t>(LoadShort(bytes.data() + at, bytes.size() - at));
  return at + std::countr_zero(BytesToEscape(last)) / 8;
}

// A string, or bytes, unless it has an escape.
inline bool TakeUnescaped(std::string_view& rest, std::string_view& text) {
  const size_t end = FindByteToEscape(rest);
  if (end == rest.size() || rest[end] != '\0') return false;
  text = {rest.data(), end};
  rest.remove_prefix(end + 1);
  return true;
}

}  // namespace szl
