#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "os/zeroed_words.h"

namespace szl {

// The long keys of one table, as Slot::SetLongKey takes them. They lie in the order of their
// arrival, and never move.
class KeyCopies {
 public:
  const char* Add(std::string_view key);
  // The caller writes the text, after the word that holds its size.
  char* AddBlank(size_t size);
  // `former` is the text of a copy, which gives its room to `key` if that fits.
  const char* Replace(std::string_view former, std::string_view key);

  size_t Memory() const { return bytes_; }

 private:
  std::vector<ZeroedWords> blocks_;
  size_t free_words_ = 0;  // At the end of the last block.
  size_t bytes_ = 0;
};

}  // namespace szl
