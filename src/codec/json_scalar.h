// Checking and reading JSON's strings, numbers and literals.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace szl {

enum class JsonKind : uint8_t {
  kNull,
  kBool,
  kInteger,  // A number with no fraction or exponent, of any length.
  kReal,
  kAsciiString,  // With no escapes.
  kOtherString,
  kArray,
  kObject,
};

// The scanners read whole blocks, and have no bounds: this many zero bytes must follow the text.
inline constexpr size_t kJsonPadding = 64;

// The first quote, backslash or control character, or if Byte is signed, non-ASCII byte.
template <class Byte>
const char* FindStringStop(const char* p) {
  typedef Byte Block __attribute__((vector_size(16)));  // NOLINT(modernize-use-using): for GCC.
  for (;; p += sizeof(Block)) {
    Block block;
    std::memcpy(&block, p, sizeof block);
    const auto stops = (block < ' ') | (block == '"') | (block == '\\');
    uint64_t halves[2];
    std::memcpy(halves, &stops, sizeof halves);
    if (halves[0] != 0) return p + std::countr_zero(halves[0]) / 8;
    if (halves[1] != 0) return p + 8 + std::countr_zero(halves[1]) / 8;
  }
}

inline const char* SkipDigits(const char* p) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  for (;; p += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, p, sizeof word);
    word ^= kOnes * '0';
    const uint64_t others = (word | (word + kOnes * (0x80 - 10))) & (kOnes * 0x80);
    if (others != 0) return p + std::countr_zero(others) / 8;
  }
}

// The parts of ScanJsonScalar that are seldom needed.
const char* ScanRestOfString(const char* p);
const char* ScanExponent(const char* p);
const char* ScanLiteral(const char* p, JsonKind& kind);

// The end of the scalar that starts at `p`, or null if none does. UTF-8 is not checked.
inline const char* ScanJsonScalar(const char* p, JsonKind& kind) {
  if (*p == '"') {
    p = FindStringStop<int8_t>(p + 1);
    kind = *p == '"' ? JsonKind::kAsciiString : JsonKind::kOtherString;
    return *p == '"' ? p + 1 : ScanRestOfString(p);
  }
  const char* const digits = p + (*p == '-' ? 1 : 0);
  const char* end = SkipDigits(digits);
  if (end == digits) return ScanLiteral(p, kind);
  if (*digits == '0' && end != digits + 1) return nullptr;
  kind = JsonKind::kInteger;
  if (*end == '.') {
    kind = JsonKind::kReal;
    const char* const fraction = end + 1;
    end = SkipDigits(fraction);
    if (end == fraction) return nullptr;
  }
  if (*end != 'e' && *end != 'E') return end;
  kind = JsonKind::kReal;
  return ScanExponent(end + 1);
}

// The bytes that stand between the quotes of a checked string: `content` itself, or if it has
// escapes, a view of `buffer`. \udc80 to \udcff are single bytes, as AppendJsonString writes them;
// any other lone surrogate is U+FFFD.
std::string_view UnescapeJson(std::string_view content, std::string& buffer);

}  // namespace szl
