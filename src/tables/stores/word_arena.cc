#include "tables/stores/word_arena.h"

#include <algorithm>

namespace szl {

void WordArena::AddBlock(size_t least_words) {
  constexpr size_t kSmallBlock = size_t{256} << 10;
  constexpr size_t kLargeBlock = ZeroedWords::kHugePageBytes;
  const size_t bytes = bytes_ < kLargeBlock ? std::min(bytes_, kSmallBlock) : kLargeBlock;
  const ZeroedWords& block = blocks_.emplace_back(std::max(least_words, bytes / sizeof(uint64_t)));
  next_ = block.data();
  free_words_ = block.size();
  bytes_ += block.bytes();
}

}  // namespace szl
