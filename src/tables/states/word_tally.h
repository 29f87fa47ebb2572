// The values of one key of a `percentile`, as words that sort as they do.
//
// Adding a value appends it to a *buffer*: first two words of the state itself, and then larger
// ones from a pool that all keys share, of which the largest form a chain. So a key with up to a
// thousand values allocates nothing of its own. Past that, full buffers are drained to an array.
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

    uint64_t* Take(size_t capacity);
    void GiveBack(uint64_t* buffer, size_t capacity);

    WordArena arena_;
    // Those that were given back. The first word of each leads to the next.
    uint64_t* free_small_ = nullptr;
    uint64_t* free_large_ = nullptr;
  };

  struct Counted {
    uint64_t word;
    uint64_t count;
  };

  // What a key has once it has outgrown the pool, or has a value that is no word.
  struct Extras {
    std::span<uint64_t> singles() const { return {array.data(), size}; }
    // Afterwards singles() ascend too, and no word is there twice.
    void Fold();
    void Append(std::span<const uint64_t> words);
    size_t Memory() const;

    ZeroedWords array;
    size_t size = 0;
    std::vector<Counted> counted;        // They ascend.
    std::unique_ptr<SlotTable> encoded;  // Each value with its count.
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
  size_t AddEncoded(std::string_view value, Pool& pool);
  void PrefetchEnd() const { __builtin_prefetch(buffer() + size(), 1); }

  Extras* extras() const {
    return is_in_place() ? nullptr : std::bit_cast<Extras*>(words_[kExtras]);
  }
  bool has_encoded() const { return extras() != nullptr && extras()->encoded != nullptr; }
  // How many words have been added.
  uint64_t Count() const;

  // Calls `visit(words)` for each buffer. With those of the extras, they are all the words.
  void ForEachBuffer(auto visit) const {
    const uint64_t* words = buffer();
    visit(std::span(words, size()));
    for (size_t left = full_buffers(); left > 0; --left) {
      words = std::bit_cast<const uint64_t*>(words[kLargeBuffer]);
      visit(std::span(words, kLargeBuffer));
    }
  }
  // For a tally that has extras: moves all its words there, and folds them.
  const Extras& Fold();

  // The words must be zeroed before they are used again.
  void Release() { delete extras(); }

 private:
  // While the capacity is kInPlace, the last two words are the buffer.
  enum Word : uint8_t { kShape, kBuffer, kExtras };
  static constexpr size_t kInPlace = 2;
  static constexpr size_t kSmallBuffer = 8;
  static constexpr size_t kLargeBuffer = 32;  // The word after it leads to the one before.
  static constexpr size_t kLongestChain = 32;

  size_t size() const { return static_cast<uint16_t>(words_[kShape]); }
  size_t full_buffers() const { return static_cast<uint16_t>(words_[kShape] >> 16); }
  size_t capacity() const { return words_[kShape] >> 32 ^ kInPlace; }
  void SetShape(size_t size, size_t full_buffers, size_t capacity) {
    words_[kShape] = (capacity ^ kInPlace) << 32 | full_buffers << 16 | size;
  }
  bool is_in_place() const { return capacity() == kInPlace; }
  uint64_t* buffer() const {
    return is_in_place() ? words_ + kBuffer : std::bit_cast<uint64_t*>(words_[kBuffer]);
  }

  size_t Memory() const { return extras() == nullptr ? 0 : extras()->Memory(); }
  size_t MakeRoom(Pool& pool);
  void MoveToLargerBuffer(Pool& pool);
  // Moves the words of all buffers to the extras, making those if need be. It keeps one buffer.
  Extras& Drain(Pool& pool);

  uint64_t* words_;
};

// The word that has `rank` others before it, among the `count` of all the tallies.
uint64_t SelectWord(std::span<const WordTally> tallies, uint64_t count, uint64_t rank);

}  // namespace szl
