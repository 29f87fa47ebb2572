// The values of one key of a `percentile`, as words that sort as they do.
//
// Adding a value appends it. When the array is full and a sample shows that values repeat, it is
// *folded*: those that repeat move to a sorted list with their counts. So a million latencies in
// whole milliseconds take a few kilobytes, and a million distinct floats are never sorted at all.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "tables/stores/slot_table.h"

namespace szl {

// A view of kWords words, which start as zeros and may be moved by copying. The first two values
// lie in those words.
class WordTally {
 public:
  static constexpr size_t kWords = 3;

  struct Counted {
    uint64_t word;
    uint64_t count;
  };

  explicit WordTally(uint64_t* words) : words_(words) {}

  // These two return the change in the bytes that it has allocated, modulo 2^64.
  size_t Add(uint64_t word) {
    const size_t allocated = size() == capacity() ? MakeRoom() : 0;
    array()[size()] = word;
    ++words_[kShape];
    return allocated;
  }
  void PrefetchEnd() const { __builtin_prefetch(array() + size(), 1); }
  // For a value that no word can hold, such as a large whole `number`.
  size_t AddEncoded(std::string_view value);

  // Afterwards singles() ascend too, and no word is there twice.
  void Fold();

  std::span<uint64_t> singles() const { return {array(), size()}; }
  std::span<const Counted> counted() const;  // They ascend.
  // The encoded values, each with its count. Null if there are none.
  SlotTable* encoded() const;
  // How many words have been added.
  uint64_t Count() const;

  // The words must be zeroed before they are used again.
  void Release();

 private:
  struct Extras {
    std::vector<Counted> counted;
    std::unique_ptr<SlotTable> encoded;
  };

  // The shape is the array's size, and above that how often its capacity has doubled. Until the
  // first time, the other two words are the array.
  enum Word : uint8_t { kShape, kArray, kExtras };
  static constexpr int kDoublingsShift = 56;

  int doublings() const { return static_cast<int>(words_[kShape] >> kDoublingsShift); }
  size_t size() const { return words_[kShape] & ((uint64_t{1} << kDoublingsShift) - 1); }
  size_t capacity() const { return size_t{2} << doublings(); }
  uint64_t* array() const {
    return doublings() == 0 ? words_ + kArray : std::bit_cast<uint64_t*>(words_[kArray]);
  }
  Extras* extras() const {
    return doublings() == 0 ? nullptr : std::bit_cast<Extras*>(words_[kExtras]);
  }

  size_t Memory() const;
  size_t MakeRoom();
  void Grow();
  Extras& MakeExtras();
  bool SeemsToRepeat() const;

  uint64_t* words_;
};

// The word that has `rank` others before it, among all those of the tallies. It may reorder them.
uint64_t SelectWord(std::span<const WordTally> tallies, uint64_t rank);

}  // namespace szl
