// The hash table inside an entry, such as that of a `top` or a `set`: from encoded values to a few
// words each, in one flat array with linear probing. It is never more than half full, and an empty
// one is tiny. A store has a KeyTable instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "os/zeroed_words.h"
#include "tables/stores/key_copies.h"
#include "tables/stores/slot.h"

namespace szl {

class SlotTable {
 public:
  struct Found {
    uint64_t* payload;  // Zeros for a new key. Valid until the next key is added.
    bool is_new;
  };

  explicit SlotTable(size_t payload_words);

  // The keys must all be of one type, so that none is a prefix of another.
  Found FindOrAdd(std::string_view key) {
    if (key.size() > ShortKey::kMaxSize) return FindOrAddLong(key, HashLongKey(key));
    const ShortKey short_key(key);
    return FindOrAdd(short_key, short_key.Hash());
  }

  Found FindOrAdd(ShortKey key, uint64_t hash) {
    const Slot slot = Probe(key, hash);
    if (slot.is_empty()) return {AddShort(slot, key), true};
    return {slot.payload(), false};
  }

  // For a key longer than ShortKey::kMaxSize.
  [[gnu::always_inline]] Found FindOrAddLong(std::string_view key, uint64_t hash) {
    const Slot slot = ProbeLong(key, hash);
    if (slot.is_empty()) return {AddLong(slot, key, hash), true};
    return {slot.payload(), false};
  }

  // For a key with padding after it, and its hash.
  Found FindOrAddPadded(std::string_view key, uint64_t hash) {
    if (key.size() > ShortKey::kMaxSize) return FindOrAddLong(key, hash);
    return FindOrAdd(ShortKey::OfPadded(key), hash);
  }

  // Once the slot has been prefetched, this can be done for the text of a long key.
  void PrefetchKey(uint64_t hash) const { (*this)[Home(hash)].PrefetchKey(); }

  // A slot may straddle two cache lines.
  void Prefetch(uint64_t hash) const {
    const uint64_t* home = (*this)[Home(hash)].words();
    __builtin_prefetch(home, 1);
    __builtin_prefetch(home + stride_ + 1, 1);
  }

  size_t size() const { return size_; }
  size_t Memory() const { return words_.bytes() + long_keys_.Memory(); }

  // In no particular order, but the same for the same history.
  template <class Visit>
  void ForEach(Visit visit) const {
    for (size_t at = 0; at < capacity(); ++at) {
      if (const Slot slot = (*this)[at]; !slot.is_empty()) visit(slot);
    }
  }
  std::vector<Slot> Slots() const;
  std::vector<Slot> SlotsByKey() const;

  // Drops all slots but `kept`, without shrinking the array.
  void KeepOnly(std::span<const Slot> kept);

  void Clear();

 private:
  Slot operator[](size_t at) const { return Slot(words_.data() + at * stride_); }
  size_t capacity() const { return mask_ + 1; }
  size_t Home(uint64_t hash) const { return hash >> shift_; }
  size_t Next(size_t at) const { return (at + 1) & mask_; }

  // These give the slot that holds the key, or else the empty one where it belongs.
  [[gnu::always_inline]] Slot Probe(ShortKey key, uint64_t hash) const {
    for (size_t at = Home(hash);; at = Next(at)) {
      if (const Slot slot = (*this)[at]; slot.Holds(key) || slot.is_empty()) [[likely]]
        return slot;
    }
  }
  [[gnu::always_inline]] Slot ProbeLong(std::string_view key, uint64_t hash) const {
    for (size_t at = Home(hash);; at = Next(at)) {
      if (const Slot slot = (*this)[at]; slot.HoldsLong(key, hash) || slot.is_empty()) [[likely]]
        return slot;
    }
  }

  // Returns the former array.
  ZeroedWords Allocate(size_t capacity);
  void Grow();
  Slot FindEmpty(uint64_t hash) const;
  // Counts a new key, whose slot is `empty` unless the table has to grow.
  Slot Claim(Slot empty, uint64_t hash);
  uint64_t* AddShort(Slot empty, ShortKey key);
  uint64_t* AddLong(Slot empty, std::string_view key, uint64_t hash);

  ZeroedWords words_;
  KeyCopies long_keys_;
  size_t mask_ = 0;
  size_t size_ = 0;
  uint32_t stride_;  // Words in a slot.
  int shift_ = 0;
};

}  // namespace szl
