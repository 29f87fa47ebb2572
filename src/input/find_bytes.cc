#include "input/find_bytes.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace szl {
namespace {

size_t FindFrom(size_t offset, std::string_view window, char a, char b, uint16_t* found) {
  size_t count = 0;
  for (; offset < window.size(); ++offset) {
    found[count] = static_cast<uint16_t>(offset);
    count += static_cast<size_t>(window[offset] == a || window[offset] == b);
  }
  return count;
}

#ifdef __x86_64__
#define SZL_AVX2 __attribute__((target("avx2,bmi,popcnt")))

SZL_AVX2 uint64_t Mask32(const char* bytes, char a, char b) {
  const __m256i loaded = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
  return static_cast<uint32_t>(
      _mm256_movemask_epi8(_mm256_or_si256(_mm256_cmpeq_epi8(loaded, _mm256_set1_epi8(a)),
                                           _mm256_cmpeq_epi8(loaded, _mm256_set1_epi8(b)))));
}

SZL_AVX2 size_t FindWithAvx2(std::string_view window, char a, char b, uint16_t* found) {
  size_t count = 0;
  size_t base = 0;
  for (; base + 64 <= window.size(); base += 64) {
    uint64_t mask = Mask32(&window[base], a, b) | Mask32(&window[base + 32], a, b) << 32;
    uint16_t* out = found + count;
    count += _mm_popcnt_u64(mask);
    // Three at a time, set or not, so that for most text the branch always goes the same way.
    do {
      for (int i = 0; i < 3; ++i) {
        *out++ = static_cast<uint16_t>(base + _tzcnt_u64(mask));
        mask = _blsr_u64(mask);
      }
    } while (mask != 0);
  }
  return count + FindFrom(base, window, a, b, found + count);
}
#endif

}  // namespace

size_t FindBytes(std::string_view window, char a, char b, FoundOffsets& found) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) {
    return FindWithAvx2(window, a, b, found.data());
  }
#endif
  return FindBytesPortably(window, a, b, found);
}

size_t FindBytesPortably(std::string_view window, char a, char b, FoundOffsets& found) {
  if (a != b) return FindFrom(0, window, a, b, found.data());
  size_t count = 0;
  for (size_t at = window.find(a); at != std::string_view::npos; at = window.find(a, at + 1)) {
    found[count++] = static_cast<uint16_t>(at);
  }
  return count;
}

}  // namespace szl
