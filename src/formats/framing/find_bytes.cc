#include "formats/framing/find_bytes.h"

#include <algorithm>
#include <bit>

#include "formats/framing/marked_chunks.h"

namespace szl {

size_t FindBytes(std::string_view window, char a, char b, FoundOffsets& found, simd::Level level) {
  const auto find = [=, &found]<class Chunk>() SZL_SIMD_KERNEL {
    MarkedChunks chunks;
    const auto one = [=](const Chunk& chunk) SZL_SIMD_KERNEL { return chunk.Equal(a); };
    const auto two = [=](const Chunk& chunk) SZL_SIMD_KERNEL { return chunk.Equal(a, b); };
    a == b ? chunks.Mark<Chunk>(window, one) : chunks.Mark<Chunk>(window, two);
    return chunks.List<Chunk>(found.data());
  };
  return simd::Dispatch(find, level);
}

uint64_t CountByte(std::string_view text, char byte) {
  return simd::Dispatch([&]<class Chunk>() SZL_SIMD_KERNEL {
    uint64_t count = 0;
    size_t base = 0;
    for (; base + simd::kChunkSize <= text.size(); base += simd::kChunkSize) {
      count += std::popcount(Chunk(&text[base]).Equal(byte));
    }
    return count + std::ranges::count(text.substr(base), byte);
  });
}

}  // namespace szl
