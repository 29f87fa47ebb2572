// The encoding of numbers (see docs/table-states.md), made in registers. Writing a key byte by
// byte and then loading it as words would stall the processor for longer than the table lookup
// takes.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "tables/public_names.h"

namespace szl {

static_assert(std::endian::native == std::endian::little);

// Up to 16 bytes, the first in the lowest bits. Those past `size` are zero.
struct Packed {
  __uint128_t bits = 0;
  size_t size = 0;

  // Writes all 16 bytes, and returns how many of them count. It is one store, since a later load
  // that straddled two would have to wait for both to reach the cache.
  size_t Store(char* out) const {
    using Words = uint64_t __attribute__((vector_size(16)));
    const Words words = {static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64)};
    std::memcpy(out, &words, sizeof words);
    return size;
  }

  void AppendTo(std::string& out) const {
    char bytes[sizeof bits];
    out.append(bytes, Store(bytes));
  }
};

inline constexpr uint64_t kSignBit = uint64_t{1} << 63;

// A small integer is one byte, counted from kZeroByte. Others start with kLengthBase + their size.
inline constexpr uint64_t kSmallIntegers = 120;
inline constexpr uint64_t kZeroByte = 0x80;
inline constexpr uint64_t kLengthBase = kZeroByte + kSmallIntegers - 1;

inline Packed PackUint(uint64_t value) {
  if (value < kSmallIntegers) return {kZeroByte + value, 1};
  const size_t unused = std::countl_zero(value) / 8;
  const __uint128_t digits = __builtin_bswap64(value << 8 * unused);
  return {digits << 8 | (kLengthBase + 8 - unused), 9 - unused};
}

// A negative number is the complement of the bytes of its complement.
inline Packed PackInt(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  if (bits + kSmallIntegers < 2 * kSmallIntegers) return {kZeroByte + bits, 1};
  if (value >= 0) [[likely]]
    return PackUint(bits);
  const Packed mirror = PackUint(~bits);
  return {mirror.bits ^ ((__uint128_t{1} << 8 * mirror.size) - 1), mirror.size};
}

// A word that sorts as the float does.
inline uint64_t FloatToOrdered(double value) {
  constexpr uint64_t kNan = 0x7ff8'0000'0000'0000;
  const uint64_t bits = value != value ? kNan : std::bit_cast<uint64_t>(value + 0.0);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

inline double OrderedToFloat(uint64_t word) {
  return std::bit_cast<double>((word & kSignBit) != 0 ? word ^ kSignBit : ~word);
}

inline Packed PackFloat(double value) { return {__builtin_bswap64(FloatToOrdered(value)), 8}; }

template <class Word>
Word LoadWord(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// A mask of the lowest `count` bytes, from 0 to 16. A load is quicker than a wide shift.
inline __uint128_t LowBytes(size_t count) {
  alignas(32) static constexpr uint64_t kOnesThenZeros[] = {~uint64_t{0}, ~uint64_t{0}, 0, 0};
  return LoadWord<__uint128_t>(reinterpret_cast<const char*>(kOnesThenZeros) + 16 - count);
}

// Whether a value can be kept as an ordered word: an int, uint, float, time, fingerprint or
// duration.
inline bool HasOrderedWord(const SzlType& type) {
  return (type.kind >= SzlType::Kind::kInt && type.kind <= SzlType::Kind::kFingerprint) ||
         type.kind == SzlType::Kind::kDuration;
}

// Whether a value is encoded as an int is.
inline bool IsSigned(SzlType::Kind kind) {
  return kind == SzlType::Kind::kInt || kind == SzlType::Kind::kDuration;
}

// A word that sorts as the number does.
inline uint64_t NumberToOrdered(SzlType::Kind kind, uint64_t bits) {
  if (kind == SzlType::Kind::kFloat) return FloatToOrdered(std::bit_cast<double>(bits));
  return IsSigned(kind) ? bits ^ kSignBit : bits;
}

inline uint64_t GetOrdered(SzlType::Kind kind, SzlDecoder& in) {
  if (IsSigned(kind)) return static_cast<uint64_t>(in.GetInt()) ^ kSignBit;
  return kind == SzlType::Kind::kFloat ? FloatToOrdered(in.GetFloat()) : in.GetUint();
}

inline void PutOrdered(SzlType::Kind kind, uint64_t word, SzlEncoder& out) {
  if (IsSigned(kind)) return out.PutInt(static_cast<int64_t>(word ^ kSignBit));
  kind == SzlType::Kind::kFloat ? out.PutFloat(OrderedToFloat(word)) : out.PutUint(word);
}

// For at most 16 bytes. Overlapping loads cover them without reading past either end, and without
// a branch on the exact size, which would be mispredicted on real text.
inline __uint128_t LoadShort(const char* bytes, size_t size) {
  if (size < 4) {
    if (size == 0) return 0;
    const auto at = [&](size_t i) { return uint32_t{static_cast<uint8_t>(bytes[i])} << 8 * i; };
    return at(0) | at(size / 2) | at(size - 1);
  }
  const auto quad = [&](size_t i) { return uint64_t{LoadWord<uint32_t>(bytes + i)}; };
  const size_t second = (size < 8 ? size : 8) - 4;
  const uint64_t first_eight = quad(0) | quad(second) << 8 * second;
  const uint64_t last_eight = quad(size - 4 - second) | quad(size - 4) << 32;
  const size_t half_shift = 4 * (16 - size);  // The whole may be 64 or more.
  return first_eight | __uint128_t{last_eight >> half_shift >> half_shift} << 64;
}

// In a bytes value, 0 and 1 are written as kEscape and then 1 or 2, since 0 ends the value.
inline constexpr char kEscape = 1;

// Nonzero if any byte of the word is 0 or 1.
inline uint64_t BytesToEscape(uint64_t word) {
  constexpr uint64_t kOnes = ~uint64_t{0} / 0xff;
  return (word - 2 * kOnes) & ~word & 0x80 * kOnes;
}

// `out` needs room for twice the size, and one more. Returns the end.
inline char* WriteBytes(const char* bytes, size_t size, char* out) {
  for (; size >= 8 && BytesToEscape(LoadWord<uint64_t>(bytes)) == 0; size -= 8) {
    std::memcpy(out, bytes, 8);
    bytes += 8;
    out += 8;
  }
  for (size_t i = 0; i < size; ++i) {
    const bool escaped = static_cast<uint8_t>(bytes[i]) <= kEscape;
    if (escaped) *out++ = kEscape;
    *out++ = static_cast<char>(bytes[i] + escaped);
  }
  *out++ = '\0';
  return out;
}

}  // namespace szl
