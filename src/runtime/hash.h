// The parts of Hash() that maps want inlined.
#pragma once

#include <cstdint>
#include <string_view>

// Most keys are a few bytes, for which a call into the shared library is half the cost.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace szl {

inline uint64_t Mix(uint64_t hash, uint64_t word) {
  const __uint128_t product = __uint128_t{hash ^ word ^ 0x2d358dccaa6c78a5} * 0x8bb84b93962eacc9;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

static inline uint64_t HashText(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace szl
