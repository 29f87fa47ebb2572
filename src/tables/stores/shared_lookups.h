// Programs often emit to several tables with one key, so that each gets the same batch of keys in
// turn. The first looks them up and publishes the items that it found. Each other table remembers
// which of its own items goes with which of those, and so need not encode, hash or compare the
// keys.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/sink.h"
#include "tables/stores/emit_list.h"
#include "tables/stores/key_table.h"

namespace szl {

// For one thread's tables that have the same types of index.
class SharedLookups {
 public:
  // `leaves` are the types of the indices' leaves.
  explicit SharedLookups(std::span<const SzlType> leaves);

  // `items` are those of the batch's keys in `table`.
  void Publish(const BlockText& block, const EmitBatch& batch, const KeyTable& table,
               const KeyTable::Item* items);

  // Whether the batch has the very keys that were last published.
  bool Matches(const BlockText& block, const EmitBatch& batch);

  // The publisher's item for each key, which is below item_limit(). An item means the same key for
  // as long as table_id() is the same.
  std::span<const KeyTable::Item> items() const { return {items_.data(), count_}; }
  size_t item_limit() const { return item_limit_; }
  uint64_t table_id() const { return table_id_; }

 private:
  // Text is known by its address and size, so it must lie in the block.
  struct KeyColumn {
    bool is_text;
    uint64_t extent_mask;  // The bits of an extent that tell two values apart.
    std::array<uint64_t, EmitBatch::kMaxCount> words;
    std::array<uint64_t, EmitBatch::kMaxCount> extents;
  };

  std::vector<KeyColumn> columns_;
  std::array<KeyTable::Item, EmitBatch::kMaxCount> items_ = {};
  size_t count_ = 0;
  size_t item_limit_ = 0;
  uint64_t table_id_ = 0;
  uint64_t block_id_ = 0;
  size_t offers_since_match_ = 0;
};

// One table's items, by those of another.
class LookupFollower {
 public:
  // As in KeyCache, for a batch that matches the one published.
  EmitList Find(const SharedLookups& shared, const KeyTable& table, uint64_t** payloads);
  void Learn(const SharedLookups& shared, const EmitList& missed, const KeyTable::Item* items);

  size_t Memory() const { return items_.capacity() * sizeof(KeyTable::Item); }

 private:
  uint64_t table_id_ = 0;
  std::vector<KeyTable::Item> items_;
};

}  // namespace szl
