#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace szl {

// An array of words that start as zeros. A large one comes straight from the kernel, in huge pages
// if it has them: a random access would otherwise miss the TLB as well as the cache. Its pages cost
// nothing until they are touched, and it changes size without being copied.
class ZeroedWords {
 public:
  static constexpr size_t kHugePageBytes = size_t{2} << 20;

  ZeroedWords() = default;
  // An array of a page or more starts on a cache line. Throws std::bad_alloc, as Resize does.
  explicit ZeroedWords(size_t size);
  ZeroedWords(ZeroedWords&& other) noexcept { *this = std::move(other); }
  ZeroedWords& operator=(ZeroedWords&& other) noexcept {
    std::swap(words_, other.words_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~ZeroedWords();

  uint64_t* data() const { return words_; }
  size_t size() const { return size_; }
  size_t bytes() const { return size_ * sizeof(uint64_t); }

  // Keeps the words that both sizes have, and adds zeros. They may move.
  void Resize(size_t size);

 private:
  uint64_t* words_ = nullptr;
  size_t size_ = 0;
};

}  // namespace szl
