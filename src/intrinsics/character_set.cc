#include "intrinsics/character_set.h"

#include <algorithm>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace szl {

uint64_t CharacterSet::MembersPortably(std::string_view text) const {
  uint64_t members = 0;
  for (size_t i = 0; i < std::min(text.size(), kBlockSize); ++i) {
    members |= uint64_t{Contains(text[i])} << i;
  }
  return members;
}

const char* CharacterSet::SkipPortably(const char* next, const char* end) const {
  while (next != end && Contains(*next)) ++next;
  return next;
}

#ifdef __x86_64__

// Nothing may be read past the end of a value, so a tail is two loads that overlap.
struct VectorScan {
  [[gnu::target("avx2"), gnu::always_inline]] static uint32_t Classify(const CharacterSet& set,
                                                                       __m256i bytes) {
    const __m256i rows = _mm256_broadcastsi128_si256(Load16(set.rows_.data()));
    const __m256i bits = _mm256_set1_epi64x(static_cast<int64_t>(0x8040201008040201));
    // The shuffle gives an empty row for a byte that is not ASCII.
    const __m256i row = _mm256_shuffle_epi8(rows, bytes);
    const __m256i column = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(7));
    const __m256i bit = _mm256_shuffle_epi8(bits, column);
    const uint32_t ascii = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_and_si256(row, bit), bit));
    return ascii | (_mm256_movemask_epi8(bytes) & set.non_ascii_);
  }

  [[gnu::always_inline]] static __m128i Load16(const void* bytes) {
    return _mm_loadu_si128(static_cast<const __m128i*>(bytes));
  }

  [[gnu::target("avx2"), gnu::always_inline]] static uint32_t Classify32(const CharacterSet& set,
                                                                         const char* bytes) {
    return Classify(set, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes)));
  }

  // For fewer than 32 bytes.
  [[gnu::target("avx2"), gnu::always_inline]] static uint32_t ClassifyTail(const CharacterSet& set,
                                                                           const char* bytes,
                                                                           size_t size) {
    if (size < 4) return set.MembersPortably({bytes, size});
    const size_t half = std::bit_floor(size);
    const char* second = bytes + size - half;
    const __m256i halves = half == 16 ? _mm256_set_m128i(Load16(second), Load16(bytes))
                           : half == 8
                               ? _mm256_set_m128i(_mm_loadu_si64(second), _mm_loadu_si64(bytes))
                               : _mm256_set_m128i(_mm_loadu_si32(second), _mm_loadu_si32(bytes));
    const uint32_t members = Classify(set, halves);
    const uint32_t loaded = (1U << half) - 1;
    return (members & loaded) | (members >> 16 & loaded) << (size - half);
  }

  [[gnu::target("avx2")]] static uint64_t Members(const CharacterSet& set, std::string_view text) {
    if (text.size() < 32) return ClassifyTail(set, text.data(), text.size());
    const size_t second = std::min<size_t>(text.size() - 32, 32);
    return Classify32(set, text.data()) | uint64_t{Classify32(set, text.data() + second)} << second;
  }

  [[gnu::target("avx2")]] static const char* Skip(const CharacterSet& set, const char* next,
                                                  const char* end) {
    for (; end - next >= 32; next += 32) {
      const uint32_t others = ~Classify32(set, next);
      if (others != 0) return next + std::countr_zero(others);
    }
    return next + std::countr_one(ClassifyTail(set, next, end - next));
  }
};

#endif

uint64_t CharacterSet::Members(std::string_view text) const {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return VectorScan::Members(*this, text);
#endif
  return MembersPortably(text);
}

const char* CharacterSet::Skip(const char* next, const char* end) const {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return VectorScan::Skip(*this, next, end);
#endif
  return SkipPortably(next, end);
}

}  // namespace szl
