// The values of one key of a `percentile`, as words that sort as they do.
//
// Adding a value appends it to a small *buffer*: first two words of the state itself, and then some
// in a pool that all keys share. Most keys never have more. A full buffer of the largest size is
// drained to an array of the key's own, so that few additions wait for that array's page.
//
// When the array is full and a sample shows that values repeat, it is *folded*: those that repeat
// move to a sorted list with their counts. So a million latencies in whole milliseconds take a few
// kilobytes, and a million distinct floats are never sorted at all.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "os/zeroed_words.h"
#include "tables/stores/slot_table.h"
#include "tables/stores/word_arena.h"

namespace szl {

// A view of kWords words, which start as zeros and may be moved by copying.
class WordTally {
 public:
  static constexpr size_t kWords = 3;

  // The buffers of one store's tallies.
  class Pool {
   public:
    size_t Memory() const { return arena_.Memory(); }

   private:
    friend class WordTally;

    WordArena arena_;
    uint64_t* free_ = nullptr;  // A small buffer that was outgrown. Its first word is the next.
  };

  struct Counted {
    uint64_t word;
    uint64_t count;
  };

  explicit WordTally(uint64_t* words) : words_(words) {}

  // These two return the change in the bytes that it has allocated beside the pool, modulo 2^64.
  size_t Add(uint64_t word, Pool& pool) {
    const size_t allocated = size() == capacity() ? MakeRoom(pool) : 0;
    buffer()[size()] = word;
    ++words_[kShape];
    return allocated;
  }
  // For a value that no word can hold, such as a large whole `number`.
  size_t AddEncoded(std::string_view value);
  void PrefetchEnd() const { __builtin_prefetch(buffer() + size(), 1); }

  // Call between adding and any of the rest.
  void Settle() {
    if (extras() != nullptr) Drain();
  }

  // Afterwards singles() ascend too, and no word is there twice.
  void Fold();

  std::span<uint64_t> singles() const {
    return extras() == nullptr ? std::span(buffer(), size()) : extras()->singles();
  }
  // They ascend.
  std::span<const Counted> counted() const {
    return extras() == nullptr ? std::span<const Counted>() : extras()->counted;
  }
  // The encoded values, each with its count. Null if there are none.
  SlotTable* encoded() const { return extras() == nullptr ? nullptr : extras()->encoded.get(); }
  // How many words have been added.
  uint64_t Count() const;

  // The words must be zeroed before they are used again.
  void Release() { delete extras(); }

 private:
  struct Extras {
    std::span<uint64_t> singles() const { return {array.data(), size}; }

    ZeroedWords array;
    size_t size = 0;
    std::vector<Counted> counted;
    std::unique_ptr<SlotTable> encoded;
  };

  // The shape is the buffer's size, and above that its capacity ^ kInPlace. While that is 0, the
  // other two words are the buffer.
  enum Word : uint8_t { kShape, kBuffer, kExtras };
  static constexpr size_t kInPlace = 2;
  static constexpr int kCapacityShift = 32;

  size_t size() const { return static_cast<uint32_t>(words_[kShape]); }
  size_t capacity() const { return words_[kShape] >> kCapacityShift ^ kInPlace; }
  bool is_in_place() const { return capacity() == kInPlace; }
  uint64_t* buffer() const {
    return is_in_place() ? words_ + kBuffer : std::bit_cast<uint64_t*>(words_[kBuffer]);
  }
  Extras* extras() const {
    return is_in_place() ? nullptr : std::bit_cast<Extras*>(words_[kExtras]);
  }
  void SetShape(size_t size, size_t capacity) {
    words_[kShape] = (capacity ^ kInPlace) << kCapacityShift | size;
  }

  size_t Memory() const;
  size_t MakeRoom(Pool& pool);
  // Moves the buffer's words to the array, and makes the extras if there are none.
  Extras& Drain();

  uint64_t* words_;
};

// The word that has `rank` others before it, among all those of the tallies. It may reorder them.
uint64_t SelectWord(std::span<const WordTally> tallies, uint64_t rank);

}  // namespace szl
