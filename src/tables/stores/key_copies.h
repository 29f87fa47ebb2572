#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/copy_text.h"
#include "tables/stores/slot.h"
#include "tables/stores/word_arena.h"

namespace szl {

// The long keys of one table, as Slot::SetLongKey takes them. They lie in the order of their
// arrival, and never move.
class KeyCopies {
 public:
  std::string_view Add(std::string_view key) { return Write(key, AddBlank(key.size())); }
  // The caller writes the text.
  char* AddBlank(size_t size) { return Start(size, arena_.Take(WordsFor(size))); }

  // `former` is a copy, which gives its room to `key` if that fits.
  std::string_view Replace(std::string_view former, std::string_view key) {
    if (WordsFor(key.size()) > WordsFor(former.size())) return Add(key);
    uint64_t* const room = std::bit_cast<uint64_t*>(former.data()) - SizeWords(former.size());
    return Write(key, Start(key.size(), room));
  }

  size_t Memory() const { return arena_.Memory(); }

 private:
  static size_t SizeWords(size_t size) { return Slot::LongTagHolds(size) ? 0 : 1; }
  static size_t WordsFor(size_t size) {
    return SizeWords(size) + (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
  }

  static char* Start(size_t size, uint64_t* room) {
    if (SizeWords(size) != 0) *room++ = size;
    return reinterpret_cast<char*>(room);
  }
  static std::string_view Write(std::string_view key, char* copy) {
    return {copy, CopyText(key, copy)};
  }

  WordArena arena_;
};

}  // namespace szl
