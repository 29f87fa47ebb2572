// The hash table behind the stores and the kinds: from encoded values to a few words each, in one
// flat array with linear probing. It is never more than half full, which keeps probes short and
// leaves Sort all the room it needs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tables/hash.h"
#include "tables/stores/slot.h"

namespace szl {

class SlotTable {
 public:
  // kSparse spends up to a megabyte so that a small table has few collisions, each of which costs a
  // mispredicted branch. It is for the one table of a store; kDense is for the many inside entries.
  enum class Packing : uint8_t { kDense, kSparse };

  struct Found {
    uint64_t* payload;  // Zeros for a new key. Valid until the next key is added.
    bool is_new;
  };

  explicit SlotTable(size_t payload_words, Packing packing = Packing::kDense);

  // Scrambled, since distinctsample keeps just the keys whose StableHash is lowest.
  static uint64_t HashLong(std::string_view key) {
    if (key.size() > kMaxMediumSize) return StableHash(key) * kScrambler;
    const auto fold = [](const char* bytes) {
      return FoldWords(LoadWord<uint64_t>(bytes), LoadWord<uint64_t>(bytes + 8));
    };
    return (fold(key.data()) + std::rotl(fold(key.data() + key.size() - 16), 32) + key.size()) *
           kScrambler;
  }

  // The keys must all be of one type, so that none is a prefix of another.
  Found FindOrAdd(std::string_view key) {
    if (key.size() > ShortKey::kMaxSize) return FindOrAddLong(key, HashLong(key));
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

  // For a key with padding after it. Between the two calls, its slot can be prefetched.
  static uint64_t HashPadded(std::string_view key) {
    return key.size() > ShortKey::kMaxSize ? HashLong(key) : ShortKey::OfPadded(key).Hash();
  }
  Found FindOrAddPadded(std::string_view key, uint64_t hash) {
    if (key.size() > ShortKey::kMaxSize) return FindOrAddLong(key, hash);
    return FindOrAdd(ShortKey::OfPadded(key), hash);
  }

  // Gives the payload of each of the keys, which are padded and at most kMaxBatch in number. Their
  // cache misses overlap.
  static constexpr size_t kMaxBatch = 256;
  void FindOrAddAll(std::span<const std::string_view> keys, uint64_t** payloads);

  // The same, but a key that is not there gets null.
  void FindAll(std::span<const std::string_view> keys, uint64_t** payloads) const;

  // Once the slot has been prefetched, this can be done for the text of a long key.
  void PrefetchKey(uint64_t hash) const { (*this)[Home(hash)].PrefetchKey(); }

  // A slot may straddle two cache lines.
  void Prefetch(uint64_t hash) const {
    const uint64_t* home = (*this)[Home(hash)].words();
    __builtin_prefetch(home, 1);
    __builtin_prefetch(home + stride_ + 1, 1);
  }

  size_t size() const { return size_; }
  size_t capacity() const { return mask_ + 1; }

  // The array of slots, each of stride() words. The layout of a kSparse table becomes a number that
  // no table has had whenever it grows or is cleared.
  std::span<const uint64_t> words() const { return {words_.get(), capacity() * stride_}; }
  size_t stride() const { return stride_; }
  uint64_t layout() const { return layout_; }
  size_t Memory() const { return slot_bytes() + key_bytes_; }
  // With the larger array that it will fill beside this one, if it is about to grow.
  size_t PeakMemory() const {
    return Memory() + (size_ + limit_ / 64 + kMaxBatch >= limit_ ? 2 * slot_bytes() : 0);
  }

  // In no particular order, but the same for the same history.
  template <class Visit>
  void ForEach(Visit visit) const {
    const size_t end = is_sorted_ ? size_ : capacity();
    for (size_t at = 0; at < end; ++at) {
      if (const Slot slot = (*this)[at]; !slot.is_empty()) visit(slot);
    }
  }
  std::vector<Slot> Slots() const;
  std::vector<Slot> SlotsByKey() const;
  // These give the places of slots, as operator[] takes them.
  void ListUsed(size_t begin, size_t end, std::vector<size_t>& places) const;
  std::optional<size_t> PlaceOf(std::string_view key) const;

  // Drops all slots but `kept`, without shrinking the array.
  void KeepOnly(std::span<const Slot> kept);

  // Moves the keys, in order, to the first size() slots. None can be found or added until Clear.
  // `rewrite`, if given, first replaces each key, and must keep different keys different.
  using KeyRewriter = std::function<std::string_view(std::string_view key)>;
  void Sort(const KeyRewriter& rewrite = nullptr);
  Slot operator[](size_t at) const { return Slot(words_.get() + at * stride_); }
  // Of a sorted table. Keys are read in order, but the long ones lie as they came: this looks
  // ahead.
  std::string_view SortedKey(size_t at) const {
    if (constexpr size_t kAhead = 8; at + kAhead < size_) (*this)[at + kAhead].PrefetchKey();
    return (*this)[at].key();
  }

  void Clear();

 private:
  // Most long keys are no longer than this, so their first and last 16 bytes cover them.
  static constexpr size_t kMaxMediumSize = 32;

  static bool AreSameLong(std::string_view a, std::string_view b) {
    if (a.size() != b.size() || a.size() > kMaxMediumSize) return a == b;
    const auto difference = [&](size_t at) {
      return LoadWord<__uint128_t>(&a[at]) ^ LoadWord<__uint128_t>(&b[at]);
    };
    return (difference(0) | difference(a.size() - 16)) == 0;
  }

  struct FreeWords {
    size_t bytes;
    void operator()(uint64_t* words) const;
  };
  using Words = std::unique_ptr<uint64_t[], FreeWords>;

  size_t slot_bytes() const { return capacity() * stride_ * sizeof(uint64_t); }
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
      const Slot slot = (*this)[at];
      if ((slot.words()[0] == hash && slot.is_long() && AreSameLong(slot.key(), key)) ||
          slot.is_empty()) [[likely]]
        return slot;
    }
  }

  // The two steps of a search for many keys. The first sets a bit for each key that it missed. For
  // each of those the second takes the payload from `find_short` or `find_long`.
  using BatchBits = std::array<uint64_t, kMaxBatch / 64>;
  BatchBits FindAtHome(std::span<const std::string_view> keys, uint64_t** payloads) const;
  void FindMissed(const std::string_view* keys, const BatchBits& missed, uint64_t** payloads,
                  auto find_short, auto find_long) const;

  // Returns the former array.
  Words Allocate(size_t capacity);
  void Grow();
  Slot FindEmpty(uint64_t hash) const;
  // Counts a new key, whose slot is `empty` unless the table has to grow.
  Slot Claim(Slot empty, uint64_t hash);
  uint64_t* AddShort(Slot empty, ShortKey key);
  uint64_t* AddLong(Slot empty, std::string_view key, uint64_t hash);
  void RewriteKeys(const KeyRewriter& rewrite);
  const char* CopyKey(std::string_view key);

  Words words_;
  uint64_t layout_ = 0;
  size_t mask_ = 0;
  size_t size_ = 0;
  size_t limit_ = 0;  // The size past which it grows.
  uint32_t stride_;   // Words in a slot.
  uint16_t shift_ = 0;
  Packing packing_;
  bool is_sorted_ = false;

  std::vector<std::unique_ptr<char[]>> key_blocks_;  // Each filled from its end.
  size_t key_room_ = 0;                              // In the last block.
  size_t key_bytes_ = 0;
};

}  // namespace szl
