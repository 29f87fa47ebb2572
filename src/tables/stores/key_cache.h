// A short cut from the leaves of a key straight to its item, for a store whose keys come again and
// again. A key that is found here is neither encoded nor looked up.
//
// Each leaf is taken as two words: a scalar or number as it is, and a text of up to 15 bytes as a
// ShortKey. Their hash picks a place in a sparse array of items, and that item's words are
// compared. Equal words mean equal keys. The reverse need not hold, as with 0.0 and -0.0, so a miss
// only means that the key must take the long way.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/sink.h"
#include "tables/hash.h"
#include "tables/public_names.h"
#include "tables/stores/emit_list.h"
#include "tables/stores/key_table.h"

namespace szl {

class KeyCache {
 public:
  // `leaves` are the types of the indices' leaves.
  explicit KeyCache(std::span<const SzlType> leaves);

  // Call once for each batch, with the size of the store's table. False if Find would not pay.
  bool IsWorthTrying(const EmitBatch& batch, size_t keys);

  // Gives the payloads in `table` of the keys that it knows, and returns the other emits.
  EmitList Find(const EmitBatch& batch, const KeyTable& table, uint64_t** payloads) const;
  // Takes the items of those others, one for each.
  void Learn(const EmitBatch& batch, const EmitList& missed, const KeyTable::Item* items);

  size_t Memory() const {
    return (places_.size() + by_number_.size()) * sizeof(Entry) +
           words_.capacity() * sizeof(ShortKey);
  }

 private:
  static constexpr size_t kMaxLeaves = 4;

  // An item + 1, or 0 for none.
  using Entry = uint16_t;
  // The hash of a key is the sum of its words, each times one of these.
  using Factors = std::array<uint64_t, 2 * kMaxLeaves>;

  // Bit i of `kTexts` says whether leaf i is text, unless it is kAnyTexts.
  static constexpr unsigned kAnyTexts = 1 << kMaxLeaves;
  template <size_t kLeaves, unsigned kTexts>
  EmitList FindWith(const EmitBatch& batch, const KeyTable& table, uint64_t** payloads) const;
  // Returns whether Find now knows the key.
  bool LearnOne(const Value* leaves, KeyTable::Item item);
  void Place(Entry entry);
  void PlaceAll();
  void DrawFactors();
  void ChooseFactors(size_t keys);
  std::span<ShortKey> WordsOf(size_t entry) { return {&words_[entry * leaves_], leaves_}; }

  size_t leaves_ = 0;                                   // 0 if it cannot hold such keys.
  unsigned texts_ = 0;                                  // A bit for each leaf that is text.
  std::array<uint64_t, kMaxLeaves> extent_masks_ = {};  // 0 for a scalar, whose extent is not set.

  Factors factors_ = {};
  RandomBits random_{0};
  size_t collisions_ = 0;   // The places that entries had to pass over.
  size_t next_choice_ = 0;  // Of factors, as a number of emits.

  std::vector<Entry> places_;
  int shift_ = 0;                // From a hash to its place.
  std::vector<ShortKey> words_;  // Of each entry's leaves.
  // Keys that are one small whole number are also here, by that number, and need no comparison.
  std::vector<Entry> by_number_;
  size_t emits_ = 0;
  size_t batches_to_pass_ = 0;
};

}  // namespace szl
