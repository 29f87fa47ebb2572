#include "tables/stores/key_copies.h"

#include <algorithm>
#include <bit>

#include "base/copy_text.h"

namespace szl {
namespace {

size_t WordsOfCopy(size_t size) { return 1 + (size + sizeof(uint64_t) - 1) / sizeof(uint64_t); }

const char* WriteCopy(std::string_view key, uint64_t* copy) {
  copy[0] = key.size();
  CopyText(key, reinterpret_cast<char*>(copy + 1));
  return reinterpret_cast<const char*>(copy);
}

}  // namespace

const char* KeyCopies::Add(std::string_view key) {
  return WriteCopy(key, reinterpret_cast<uint64_t*>(AddBlank(key.size())));
}

char* KeyCopies::AddBlank(size_t size) {
  const size_t words = WordsOfCopy(size);
  if (words > free_words_) [[unlikely]] {
    constexpr size_t kSmallBlock = size_t{256} << 10;
    constexpr size_t kLargeBlock = ZeroedWords::kHugePageBytes;
    const size_t bytes = bytes_ < 2 * kLargeBlock ? std::min(bytes_, kSmallBlock) : kLargeBlock;
    free_words_ = blocks_.emplace_back(std::max(words, bytes / sizeof(uint64_t))).size();
    bytes_ += blocks_.back().bytes();
  }
  const ZeroedWords& block = blocks_.back();
  uint64_t* const copy =
      block.data() + block.size() - std::exchange(free_words_, free_words_ - words);
  copy[0] = size;
  return reinterpret_cast<char*>(copy);
}

const char* KeyCopies::Replace(std::string_view former, std::string_view key) {
  if (WordsOfCopy(key.size()) > WordsOfCopy(former.size())) return Add(key);
  return WriteCopy(key, std::bit_cast<uint64_t*>(former.data()) - 1);
}

}  // namespace szl
