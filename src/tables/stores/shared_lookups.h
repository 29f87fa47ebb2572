// Programs often emit to several tables with one key, so that each gets the same batch of keys in
// turn. The first looks them up and publishes the slots that it found. Each other table remembers
// which of its own slots goes with which of those, and so need not encode, hash or compare the
// keys.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/sink.h"
#include "tables/stores/slot_table.h"

namespace szl {

// For one thread's tables that have the same types of index.
class SharedLookups {
 public:
  // `leaves` are the types of the indices' leaves.
  explicit SharedLookups(std::span<const SzlType> leaves);

  // `payloads` are those of the batch's keys in `table`.
  void Publish(const BlockText& block, const EmitBatch& batch, const SlotTable& table,
               uint64_t* const* payloads);

  // Whether the batch has the very keys that were last published.
  bool Matches(const BlockText& block, const EmitBatch& batch);

  // The publisher's slot for each key, as a number below slot_limit(). A number means the same key
  // for as long as the layout is the same.
  uint32_t slot(size_t emit) const { return slots_[emit]; }
  size_t slot_limit() const { return slot_limit_; }
  uint64_t layout() const { return layout_; }

 private:
  // Text is known by its address and size, so it must lie in the block.
  struct Column {
    bool is_text;
    uint64_t extent_mask;  // The bits of an extent that tell two values apart.
    std::array<uint64_t, EmitBatch::kMaxCount> words;
    std::array<uint64_t, EmitBatch::kMaxCount> extents;
  };

  std::vector<Column> columns_;
  std::array<uint32_t, EmitBatch::kMaxCount> slots_ = {};
  size_t count_ = 0;
  size_t slot_limit_ = 0;
  uint64_t layout_ = 0;
  uint64_t block_id_ = 0;
  size_t offers_since_match_ = 0;
};

// One table's payloads, by the slots of another.
class LookupFollower {
 public:
  // Gives the payload in `table` of each of `count` keys that match those published. `find(emit)`
  // looks one up the long way. Returns false if that has moved the others.
  bool Follow(const SharedLookups& shared, const SlotTable& table, size_t count,
              uint64_t** payloads, auto find) {
    if (const std::pair layouts(shared.layout(), table.layout()); layouts != layouts_) {
      layouts_ = layouts;
      payloads_.assign(shared.slot_limit(), nullptr);
    }
    uint64_t** const known = payloads_.data();
    for (size_t i = 0; i < count; ++i) {
      uint64_t*& payload = known[shared.slot(i)];
      if (payload == nullptr) [[unlikely]]
        payload = find(i);
      payloads[i] = payload;
    }
    return table.layout() == layouts_.second;
  }

  size_t Memory() const { return payloads_.capacity() * sizeof(uint64_t*); }

 private:
  std::pair<uint64_t, uint64_t> layouts_;
  std::vector<uint64_t*> payloads_;
};

}  // namespace szl
