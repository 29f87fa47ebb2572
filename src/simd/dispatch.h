// Chunks for the instruction sets that only some processors have, with the members of
// BaselineChunk. Write a kernel once, and let Dispatch run it with the widest that is there:
//
//   int commas = simd::Dispatch([&]<class Chunk>() SZL_SIMD_KERNEL {
//     return std::popcount(Chunk(text).Equal(','));
//   });
//
// Dispatch costs a branch and a call, so the loop belongs inside the kernel. A function that the
// kernel calls with a Chunk must be always_inline: otherwise it is compiled for the baseline, and
// each test in it is a call.
#pragma once

#include <cstdint>
#include <type_traits>

#include "simd/chunk.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define SZL_SIMD_KERNEL __attribute__((always_inline))

namespace szl::simd {

enum class Level : uint8_t { kBaseline, kAvx2, kAvx512 };

// The widest that this processor has.
extern const Level kLevel;

#if defined(__x86_64__)

// The attributes of a function that may run only at these levels.
#define SZL_AVX2 gnu::target("avx2,bmi,bmi2,popcnt,lzcnt,pclmul")
#define SZL_AVX512 \
  gnu::target("avx2,bmi,bmi2,popcnt,lzcnt,pclmul,avx512f,avx512bw,avx512vl,avx512vbmi2")

class Avx2Chunk {
 public:
  [[SZL_AVX2]] explicit Avx2Chunk(const char* bytes)
      : low_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes))),
        high_(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + 32))) {}

  template <class... Byte>
  [[SZL_AVX2]] uint64_t Equal(Byte... bytes) const {
    return Bits((_mm256_cmpeq_epi8(low_, Splat(bytes)) | ...),
                (_mm256_cmpeq_epi8(high_, Splat(bytes)) | ...));
  }
  [[SZL_AVX2]] uint64_t AtMost(uint8_t byte) const {
    return Bits(AtMost(low_, byte), AtMost(high_, byte));
  }
  [[SZL_AVX2]] uint64_t Between(uint8_t low, uint8_t high) const {
    return Bits(AtMost(_mm256_sub_epi8(low_, Splat(low)), high - low),
                AtMost(_mm256_sub_epi8(high_, Splat(low)), high - low));
  }
  [[SZL_AVX2]] uint64_t NonAscii() const { return Bits(low_, high_); }
  [[SZL_AVX2]] uint64_t Members(const AsciiSet& set) const {
    const __m256i rows =
        _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(set.data())));
    return Bits(Members(low_, rows), Members(high_, rows));
  }

 private:
  [[SZL_AVX2]] static __m256i Splat(int byte) { return _mm256_set1_epi8(static_cast<char>(byte)); }
  [[SZL_AVX2]] static __m256i AtMost(__m256i bytes, int most) {
    return _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, Splat(most)), bytes);
  }
  // The shuffle gives an empty row for a byte that is not ASCII.
  [[SZL_AVX2]] static __m256i Members(__m256i bytes, __m256i rows) {
    const __m256i powers = _mm256_set1_epi64x(static_cast<int64_t>(0x8040'2010'0804'0201));
    const __m256i bits = _mm256_shuffle_epi8(powers, _mm256_srli_epi16(bytes, 4) & Splat(7));
    return _mm256_cmpeq_epi8(_mm256_shuffle_epi8(rows, bytes) & bits, bits);
  }
  [[SZL_AVX2]] static uint64_t Bits(__m256i low, __m256i high) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(low)) |
           uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(high))} << 32;
  }

  __m256i low_;
  __m256i high_;
};

class Avx512Chunk {
 public:
  [[SZL_AVX512]] explicit Avx512Chunk(const char* bytes) : bytes_(_mm512_loadu_si512(bytes)) {}

  template <class... Byte>
  [[SZL_AVX512]] uint64_t Equal(Byte... bytes) const {
    return (_mm512_cmpeq_epi8_mask(bytes_, Splat(bytes)) | ...);
  }
  [[SZL_AVX512]] uint64_t AtMost(uint8_t byte) const {
    return _mm512_cmple_epu8_mask(bytes_, Splat(byte));
  }
  [[SZL_AVX512]] uint64_t Between(uint8_t low, uint8_t high) const {
    return _mm512_cmple_epu8_mask(_mm512_sub_epi8(bytes_, Splat(low)), Splat(high - low));
  }
  [[SZL_AVX512]] uint64_t NonAscii() const { return _mm512_movepi8_mask(bytes_); }
  [[SZL_AVX512]] uint64_t Members(const AsciiSet& set) const {
    const __m512i rows =
        _mm512_broadcast_i32x4(_mm_loadu_si128(reinterpret_cast<const __m128i*>(set.data())));
    const __m512i powers = _mm512_set1_epi64(static_cast<int64_t>(0x8040'2010'0804'0201));
    const __m512i bits = _mm512_shuffle_epi8(powers, _mm512_srli_epi16(bytes_, 4) & Splat(7));
    return _mm512_test_epi8_mask(_mm512_shuffle_epi8(rows, bytes_), bits);
  }

 private:
  [[SZL_AVX512]] static __m512i Splat(int byte) {
    return _mm512_set1_epi8(static_cast<char>(byte));
  }

  __m512i bytes_;
};

[[SZL_AVX2]] inline uint64_t PrefixXorWithAvx2(uint64_t bits) {
  const __m128i word = _mm_cvtsi64_si128(static_cast<int64_t>(bits));
  return _mm_cvtsi128_si64(_mm_clmulepi64_si128(word, _mm_set1_epi8(-1), 0));
}

template <class Kernel>
[[SZL_AVX2]] auto RunWithAvx2(const Kernel& kernel) {
  return kernel.template operator()<Avx2Chunk>();
}

template <class Kernel>
[[SZL_AVX512]] auto RunWithAvx512(const Kernel& kernel) {
  return kernel.template operator()<Avx512Chunk>();
}

#endif

// The PrefixXor of chunk.h, for a kernel: it is a carry-less product with all ones.
template <class Chunk>
[[gnu::always_inline]] inline uint64_t PrefixXor(uint64_t bits) {
#if defined(__x86_64__)
  if constexpr (!std::is_same_v<Chunk, BaselineChunk>) return PrefixXorWithAvx2(bits);
#endif
  return PrefixXor(bits);
}

// Tests give each `level` up to kLevel.
template <class Kernel>
auto Dispatch(const Kernel& kernel, [[maybe_unused]] Level level = kLevel) {
#if defined(__x86_64__)
  if (level == Level::kAvx512) return RunWithAvx512(kernel);
  if (level == Level::kAvx2) return RunWithAvx2(kernel);
#endif
  return kernel.template operator()<BaselineChunk>();
}

}  // namespace szl::simd
