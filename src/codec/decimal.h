// The short cut of every reader of integers: nearly all that logs hold are plain decimals.
#pragma once

#include <fast_float/fast_float.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace szl {

// So many digits cannot overflow an int.
inline constexpr size_t kMaxPlainDigits = 18;

// Four to eight digits at once. A loop's end would be mispredicted whenever the length changes.
inline bool ReadDigitsInWord(std::string_view text, uint64_t& number) {
  constexpr uint64_t kZeros = 0x3030'3030'3030'3030;
  const auto load = [&](size_t offset) {
    uint32_t bytes = 0;
    std::memcpy(&bytes, &text[offset], sizeof bytes);
    return uint64_t{bytes} << 8 * offset;
  };
  const uint64_t digits = ((load(0) | load(text.size() - 4)) ^ kZeros) << 8 * (8 - text.size());
  if (((digits | (digits + 0x7676'7676'7676'7676)) & 0x8080'8080'8080'8080) != 0) return false;
  number = fast_float::parse_eight_digits_unrolled(digits | kZeros);
  return true;
}

// Up to kMaxPlainDigits digits, after an optional minus sign. `word` receives the int's bits.
[[gnu::always_inline]] inline bool ReadPlainDecimal(std::string_view text, uint64_t& word) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || text.size() > kMaxPlainDigits) return false;
  uint64_t number = 0;
  if (text.size() >= 4) {
    const std::string_view head = text.substr(0, 8);
    if (!ReadDigitsInWord(head, number)) return false;
    text.remove_prefix(head.size());
  }
  for (const char c : text) {
    const unsigned digit = static_cast<uint8_t>(c) - unsigned{'0'};
    if (digit > 9) return false;
    number = number * 10 + digit;
  }
  word = negative ? 0 - number : number;
  return true;
}

}  // namespace szl
