// The hash table of a store: from encoded keys to a few words each, for up to millions of keys that
// come in batches.
//
// Each key has an *item*, its number in the order of arrival, and the slots lie in that order with
// no gaps. So an unused place costs five bytes of the index rather than a whole slot, a new key is
// appended, and growth moves no slot. The index is an array of buckets, each one cache line with
// twelve items and a byte of each one's hash. One vector comparison gives the likely item.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "os/zeroed_words.h"
#include "tables/stores/key_copies.h"
#include "tables/stores/slot.h"

namespace szl {

// At most EmitBatch::kMaxCount padded keys, with their hashes.
struct HashedKeys {
  size_t size() const { return keys.size(); }

  std::span<const std::string_view> keys;
  const uint64_t* hashes = nullptr;
};

// Fills `hashes`, which the result refers to.
HashedKeys HashKeys(std::span<const std::string_view> keys, uint64_t* hashes);

class KeyTable {
 public:
  using Item = uint32_t;
  static constexpr Item kNoItem = UINT32_MAX;

  explicit KeyTable(size_t payload_words);

  // Bits of a hash on which a key's place does not depend, so that they can choose among tables.
  static uint8_t SpareBits(uint64_t hash) { return static_cast<uint8_t>(hash >> 24); }

  // The keys must all be of one type, so that none is a prefix of another. A new key's item is the
  // former size(), and its payload is zeros.
  Item FindOrAdd(std::string_view key);
  std::optional<Item> Find(std::string_view key) const;

  // The same for each key in turn, but their cache misses overlap. FindAll may give kNoItem.
  void FindOrAddAll(HashedKeys keys, Item* items);
  void FindAll(HashedKeys keys, Item* items) const;

  // No slot then moves until so many more keys have been looked up.
  void Reserve(size_t more);

  size_t size() const { return size_; }
  size_t stride() const { return stride_; }
  // A number that no other table has had. Clear changes it.
  uint64_t id() const { return id_; }
  // Valid until a key is added, or the table is sorted.
  Slot operator[](size_t item) const { return Slot(slots_.data() + item * stride_); }
  void GetPayloads(std::span<const Item> items, uint64_t** payloads) const;

  // What it holds or is about to take.
  size_t Memory() const;

  // Numbers the items in the order of their keys. None can then be found or added. `rewrite`, if
  // given, first replaces each key, and must keep different keys different.
  using KeyRewriter = std::function<std::string_view(std::string_view key)>;
  void Sort(const KeyRewriter& rewrite = nullptr);
  // Keys are read in order, but once they are sorted the long ones lie apart: this looks ahead.
  std::string_view KeyOf(size_t item) const {
    if (constexpr size_t kAhead = 8; item + kAhead < size_) (*this)[item + kAhead].PrefetchKey();
    return (*this)[item].key();
  }

  void Clear() { *this = KeyTable(stride_ - Slot::kKeyWords); }

 private:
  struct Bucket;

  // Where a search ended: at the key's item, or else at a bucket with room for it.
  struct Search {
    Item item;
    Bucket* bucket;
  };

  Bucket* Home(uint64_t hash) const;
  Bucket* After(Bucket* bucket) const;
  Search SearchFor(uint64_t hash, auto is_key) const;
  // `words` are what ShortKey::OfPadded gives for the key.
  Search SearchFor(std::string_view key, ShortKey words, uint64_t hash) const;
  Item FindOrAdd(std::string_view key, ShortKey words, uint64_t hash);

  // Gives most of the short keys their items, and calls `find(i)` for each of the others in turn.
  void GuessAll(HashedKeys keys, Item* items, auto find) const;

  void BuildIndex(size_t buckets);

  ZeroedWords slots_;
  ZeroedWords index_;  // Empty once the table is sorted.
  KeyCopies long_keys_;
  uint64_t id_;
  size_t size_ = 0;
  size_t stride_;           // Words in a slot.
  size_t index_limit_ = 0;  // The size past which the index grows.
  int shift_ = 0;           // From a hash to its bucket.
};

}  // namespace szl
