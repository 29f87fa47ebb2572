// Sixteen bytes in a register: SSE2 on x86-64, NEON on ARM64. Every processor of those two
// architectures has them, so this type can be used in any function. For long text see chunk.h.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace szl::simd {

// The outcome of a test, for each of 16 bytes.
class Matches16 {
 public:
  using Lanes [[gnu::vector_size(16)]] = int8_t;  // 0 or -1.

  template <class Comparison>
  explicit Matches16(Comparison lanes) : lanes_(std::bit_cast<Lanes>(lanes)) {}

  Matches16 operator|(Matches16 other) const { return Matches16(lanes_ | other.lanes_); }
  Matches16 operator&(Matches16 other) const { return Matches16(lanes_ & other.lanes_); }
  Matches16 operator~() const { return Matches16(~lanes_); }

  // A bit for each byte that passed, the first byte lowest.
  uint32_t Bits() const {
#if defined(__x86_64__)
    return _mm_movemask_epi8(std::bit_cast<__m128i>(lanes_));
#elif defined(__aarch64__)
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8x16_t bits = vandq_u8(std::bit_cast<uint8x16_t>(lanes_), weights);
    return vaddv_u8(vget_low_u8(bits)) | uint32_t{vaddv_u8(vget_high_u8(bits))} << 8;
#else
    uint32_t bits = 0;
    for (int i = 0; i < 16; ++i) bits |= static_cast<uint32_t>(lanes_[i] & 1) << i;
    return bits;
#endif
  }

 private:
  Lanes lanes_;
};

class Bytes16 {
 public:
  static constexpr size_t kSize = 16;

  // All 16 bytes must be readable. They need no alignment.
  explicit Bytes16(const char* bytes) { std::memcpy(&lanes_, bytes, kSize); }

  // Bytes compare as unsigned.
  Matches16 Equal(uint8_t byte) const { return Matches16(lanes_ == byte); }
  Matches16 Equal(Bytes16 other) const { return Matches16(lanes_ == other.lanes_); }
  Matches16 AtMost(uint8_t byte) const { return Matches16(lanes_ <= byte); }
  Matches16 Between(uint8_t low, uint8_t high) const {
    return Matches16(lanes_ - low <= static_cast<uint8_t>(high - low));
  }
  Matches16 NonAscii() const { return Matches16(Signed() < 0); }

 private:
  using Lanes [[gnu::vector_size(16)]] = uint8_t;

  Matches16::Lanes Signed() const { return std::bit_cast<Matches16::Lanes>(lanes_); }

  Lanes lanes_;
};

}  // namespace szl::simd
