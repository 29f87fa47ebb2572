// Walking text that is known to be valid UTF-8, and finding out whether it is.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace szl {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

// Whether a string can hold it: any code point that UTF-8 can encode, but U+0000.
constexpr bool IsStringCharacter(int64_t code) {
  return code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

constexpr bool IsContinuationByte(char byte) { return (byte & 0xC0) == 0x80; }

// The length of the character that starts with `lead`.
constexpr size_t SequenceLength(char lead) {
  const int ones = std::countl_one(static_cast<uint8_t>(lead));
  return ones == 0 ? 1 : ones;
}

// Whether all bytes are in 1..127, so that they are a string as they stand.
inline bool IsPlainAscii(std::string_view bytes) {
  // Subtracting 1 sets the top bit of a zero byte; only a zero byte lends to its neighbour.
  const auto flags = [&]<class Word>(Word word, size_t offset) -> uint64_t {
    constexpr Word kOnes = static_cast<Word>(0x0101010101010101);
    std::memcpy(&word, bytes.data() + offset, sizeof word);
    return static_cast<Word>((word | static_cast<Word>(word - kOnes)) & (kOnes << 7));
  };
  const size_t size = bytes.size();
  if (size >= 8) {
    uint64_t found = flags(uint64_t{}, size - 8);
    for (size_t i = 0; i + 8 < size; i += 8) found |= flags(uint64_t{}, i);
    return found == 0;
  }
  if (size >= 4) return (flags(uint32_t{}, 0) | flags(uint32_t{}, size - 4)) == 0;
  if (size >= 2) return (flags(uint16_t{}, 0) | flags(uint16_t{}, size - 2)) == 0;
  return size == 0 || flags(uint8_t{}, 0) == 0;
}

size_t CountCharacters(std::string_view text);
size_t CountPaddedCharacters(std::string_view text);

// Whether `part`, which is inside valid and padded text, is sure to cut no character in two.
inline bool IsWholeCharacters(std::string_view part) {
  return !IsContinuationByte(*part.data()) && !IsContinuationByte(*(part.data() + part.size()));
}

// The character at `text`, which must be the start of one.
char32_t DecodeCharacter(const char* text);

// Writes up to four bytes, and returns how many.
size_t EncodeCharacter(char32_t code, char* out);
void AppendCharacter(char32_t code, std::string& out);

// The length of the valid character at the start of `bytes`, or 0.
size_t ValidSequenceLength(std::string_view bytes);

bool IsValidUtf8(std::string_view bytes);

}  // namespace szl
