#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "os/zeroed_words.h"

namespace szl {

// Small arrays of words, one after another, which never move and are all freed at once. The blocks
// start tiny, and are huge pages once there are many.
class WordArena {
 public:
  uint64_t* Take(size_t words) {
    if (words > free_words_) [[unlikely]]
      AddBlock(words);
    free_words_ -= words;
    return std::exchange(next_, next_ + words);
  }

  size_t Memory() const { return bytes_; }

 private:
  void AddBlock(size_t least_words);

  std::vector<ZeroedWords> blocks_;
  uint64_t* next_ = nullptr;
  size_t free_words_ = 0;
  size_t bytes_ = 0;
};

}  // namespace szl
