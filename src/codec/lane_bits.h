#pragma once

#include <array>
#include <bit>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace szl {

// These take the result of comparing two vectors of 16 bytes, and give a bit for each lane that is
// true, the first lowest.

inline uint32_t LaneBitsPortably(auto lanes) {
  const auto gather = [](uint64_t half) {
    return (half & 0x8040'2010'0804'0201) * 0x0101'0101'0101'0101 >> 56;
  };
  const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(lanes);
  return gather(low) | gather(high) << 8;
}

inline uint32_t LaneBits(auto lanes) {
#ifdef __SSE2__
  return _mm_movemask_epi8(std::bit_cast<__m128i>(lanes));
#else
  return LaneBitsPortably(lanes);
#endif
}

}  // namespace szl
