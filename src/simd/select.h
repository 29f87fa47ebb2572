// Moving bytes about within a chunk, which AVX-512 does in one instruction. Each function is for
// kernels (see dispatch.h), and takes the kernel's Chunk as its template argument.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "simd/dispatch.h"

namespace szl::simd {

#if defined(__x86_64__)
[[SZL_AVX512]] inline void PadWithAvx512(const char* bytes, size_t size, char filler, char* chunk) {
  _mm512_storeu_si512(chunk,
                      _mm512_mask_loadu_epi8(_mm512_set1_epi8(filler), FirstBits(size), bytes));
}

[[SZL_AVX512]] inline void StoreOffsetsWithAvx512(__m128i indices, uint32_t base, uint32_t* out) {
  _mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(indices),
                                            _mm512_set1_epi32(static_cast<int>(base))));
}

inline constexpr auto kIndices = [] {
  std::array<uint8_t, kChunkSize> indices = {};
  for (size_t i = 0; i < kChunkSize; ++i) indices[i] = i;
  return indices;
}();

[[SZL_AVX512]] inline void ListManyBitsWithAvx512(uint64_t bits, uint16_t base, uint16_t* out) {
  const __m512i indices = _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(kIndices.data()));
  const __m512i bases = _mm512_set1_epi16(static_cast<int16_t>(base));
  _mm512_storeu_si512(
      out, _mm512_add_epi16(_mm512_cvtepu8_epi16(_mm512_castsi512_si256(indices)), bases));
  if (std::popcount(bits) <= 32) return;
  _mm512_storeu_si512(
      out + 32,
      _mm512_add_epi16(_mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(indices, 1)), bases));
}

[[SZL_AVX512]] inline void ListBitsWithAvx512(uint64_t bits, uint16_t base, uint16_t* out) {
  if (std::popcount(bits) > 16) return ListManyBitsWithAvx512(bits, base, out);
  const __m512i indices = _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(kIndices.data()));
  _mm256_storeu_epi16(out, _mm256_add_epi16(_mm256_cvtepu8_epi16(_mm512_castsi512_si128(indices)),
                                            _mm256_set1_epi16(static_cast<int16_t>(base))));
}

[[SZL_AVX512]] inline void SelectWithAvx512(const char* chunk, uint64_t bits, uint32_t base,
                                            char* bytes, uint32_t* offsets) {
  const __m512i text = _mm512_loadu_si512(chunk);
  const __m512i indices = _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(kIndices.data()));
  _mm512_storeu_si512(bytes, _mm512_maskz_compress_epi8(bits, text));
  StoreOffsetsWithAvx512(_mm512_castsi512_si128(indices), base, offsets);
  StoreOffsetsWithAvx512(_mm512_extracti32x4_epi32(indices, 1), base, offsets + 16);
  if (std::popcount(bits) <= 32) return;
  StoreOffsetsWithAvx512(_mm512_extracti32x4_epi32(indices, 2), base, offsets + 32);
  StoreOffsetsWithAvx512(_mm512_extracti32x4_epi32(indices, 3), base, offsets + 48);
}
// For each byte, the places of its set bits.
inline constexpr auto kPlacesOfBits = [] {
  std::array<uint64_t, 256> places = {};
  for (size_t bits = 1; bits < places.size(); ++bits)
    places[bits] = places[bits & (bits - 1)] << 8 | std::countr_zero(bits);
  return places;
}();

[[SZL_AVX2]] inline void ListManyBitsWithAvx2(uint64_t bits, uint16_t base, uint16_t* out) {
  __m128i bases = _mm_set1_epi16(static_cast<int16_t>(base));
#pragma GCC unroll 8
  for (size_t at = 0; at < kChunkSize; at += 8) {
    const uint8_t eight = bits >> at;
    const __m128i places = _mm_cvtepu8_epi16(_mm_loadu_si64(&kPlacesOfBits[eight]));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_add_epi16(places, bases));
    bases = _mm_add_epi16(bases, _mm_set1_epi16(8));
    out += std::popcount(eight);
  }
}

[[SZL_AVX2]] inline void SelectWithAvx2(const char* chunk, uint64_t bits, uint32_t base,
                                        char* bytes, uint32_t* offsets) {
  __m256i bases = _mm256_set1_epi32(static_cast<int>(base));
#pragma GCC unroll 8
  for (size_t at = 0; at < kChunkSize; at += 8) {
    const uint8_t eight = bits >> at;
    const __m128i places = _mm_loadu_si64(&kPlacesOfBits[eight]);
    _mm_storeu_si64(bytes, _mm_shuffle_epi8(_mm_loadu_si64(chunk + at), places));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(offsets),
                        _mm256_add_epi32(_mm256_cvtepu8_epi32(places), bases));
    bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
    bytes += std::popcount(eight);
    offsets += std::popcount(eight);
  }
}

#endif

// Copies a text of less than a chunk, and fills the chunk with `filler`.
template <class Chunk>
[[gnu::always_inline]] inline void PadToChunk(const char* bytes, size_t size, char filler,
                                              char* chunk) {
#if defined(__x86_64__)
  if constexpr (std::is_same_v<Chunk, Avx512Chunk>) {
    return PadWithAvx512(bytes, size, filler, chunk);
  }
#endif
  std::memset(chunk, filler, kChunkSize);
  std::copy_n(bytes, size, chunk);
}

// Lists the places of the set bits, counted from `base`. The list must have room for a whole chunk.
// It writes `kRound` at a time, and so a few too many: the loop's end is then seldom mispredicted.
template <class Chunk, int kRound>
[[gnu::always_inline]] inline void ListBits(uint64_t bits, uint16_t base, uint16_t* out) {
#if defined(__x86_64__)
  if constexpr (std::is_same_v<Chunk, Avx512Chunk> && kRound > 2)
    return ListBitsWithAvx512(bits, base, out);
#endif
  do {
#pragma GCC unroll 8
    for (int i = 0; i < kRound; ++i, bits &= bits - 1) *out++ = base + std::countr_zero(bits);
  } while (bits != 0);
}

// The same for a chunk that has many bits, and no usual number of them.
template <class Chunk>
[[gnu::always_inline]] inline void ListManyBits(uint64_t bits, uint16_t base, uint16_t* out) {
#if defined(__x86_64__)
  if constexpr (std::is_same_v<Chunk, Avx512Chunk>) return ListManyBitsWithAvx512(bits, base, out);
  if constexpr (std::is_same_v<Chunk, Avx2Chunk>) return ListManyBitsWithAvx2(bits, base, out);
#endif
  ListBits<Chunk, 8>(bits, base, out);
}

// Lists the bytes of `chunk` whose bits are set, and their offsets, counted from `base`. Each list
// must have room for a whole chunk.
template <class Chunk>
[[gnu::always_inline]] inline void Select(const char* chunk, uint64_t bits, uint32_t base,
                                          char* bytes, uint32_t* offsets) {
#if defined(__x86_64__)
  if constexpr (std::is_same_v<Chunk, Avx512Chunk>) {
    return SelectWithAvx512(chunk, bits, base, bytes, offsets);
  }
  if constexpr (std::is_same_v<Chunk, Avx2Chunk>)
    return SelectWithAvx2(chunk, bits, base, bytes, offsets);
#endif
  // Four at a time, and so a few too many: the loop's end is then mispredicted less often.
  while (bits != 0) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i, bits &= bits - 1) {
      const int index = std::countr_zero(bits | uint64_t{1} << 63);
      *bytes++ = chunk[index];
      *offsets++ = base + index;
    }
  }
}

}  // namespace szl::simd
