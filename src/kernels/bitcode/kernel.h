// What the bodies of all kernels share.
#pragma once

#include <bit>
#include <cstring>

#include "kernels/kernels.h"
#include "runtime/context.h"
#include "simd/portable.h"

// Begins the body of a kernel. `args` and `result` are those of the Routine. `memory` is the
// FastPath's own, and lasts until the calling function returns. `state` is the Routine's.
#define SZL_KERNEL(Name)                                                    \
  extern "C" [[gnu::always_inline]] Outcome szl_kernel_##Name(              \
      [[maybe_unused]] const Name& self, [[maybe_unused]] Context& context, \
      [[maybe_unused]] const Value* args, [[maybe_unused]] Value& result,   \
      [[maybe_unused]] Cursor& cursor, [[maybe_unused]] Value* memory,      \
      [[maybe_unused]] char* state)

namespace szl::kernels {

static_assert(std::endian::native == std::endian::little);

using enum Outcome;
using Chunk = simd::Portable<64>;
using HalfChunk = simd::Portable<32>;

template <class Word = uint64_t>
Word LoadWord(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// A bit for each byte at `text` that is in the set.
template <class Vector>
[[gnu::always_inline]] inline uint64_t Find(const ByteRanges& set, const char* text) {
  Vector vector(text);
  // Unrolled now, so that inlining with a constant set leaves only its own ranges.
#pragma unroll
  for (size_t i = 0; i < set.ranges.size(); ++i) {
    if (i < set.count) vector.AddRange(set.ranges[i].first, set.ranges[i].width);
  }
  return vector.bits();
}

inline uint64_t FindByte(uint8_t byte, const char* text) {
  Chunk chunk(text);
  chunk.AddRange(byte, 0);
  return chunk.bits();
}

// For any operation but kDivide. False if the result is no int, or a divisor is not positive.
[[gnu::always_inline]] inline bool OperateOnInts(Operation operation, int64_t a, int64_t b,
                                                 int64_t& result) {
  if (operation == Operation::kAdd) return !__builtin_add_overflow(a, b, &result);
  if (operation == Operation::kSubtract) return !__builtin_sub_overflow(a, b, &result);
  if (operation == Operation::kMultiply) return !__builtin_mul_overflow(a, b, &result);
  if (b <= 0) return false;
  result = a % b;
  return true;
}

// For `count` below 64.
inline uint64_t LowBits(size_t count) { return (uint64_t{1} << count) - 1; }

// These are for valid and padded text that is shorter than a Chunk.

inline uint64_t FindContinuations(std::string_view text) {
  Chunk continuations(text.data());
  continuations.AddRange(0x80, 0x3F);
  return continuations.bits() & LowBits(text.size());
}

inline size_t CountShortText(std::string_view text) {
  return text.size() - std::popcount(FindContinuations(text));
}

}  // namespace szl::kernels
