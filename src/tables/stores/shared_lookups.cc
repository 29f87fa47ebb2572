#include "tables/stores/shared_lookups.h"

#include <algorithm>
#include <utility>

#include "tables/type_rules.h"

namespace szl {
namespace {

// Where the tables are not given the same keys, publishing is only tried now and then.
constexpr size_t kOffersPerTrial = 64;
constexpr size_t kOffersInTrial = 4;

}  // namespace

SharedLookups::SharedLookups(std::span<const SzlType> leaves) {
  for (const SzlType& leaf : leaves) {
    const bool is_text = IsText(leaf.plain());
    uint64_t extent_mask = (is_text ? UINT32_MAX : 0) | (leaf.is_optional() ? Value::kAbsent : 0);
    if (leaf.plain().kind == SzlType::Kind::kNumber) extent_mask = UINT64_MAX;
    columns_.push_back({is_text, extent_mask});
  }
}

void SharedLookups::Publish(const BlockText& block, const EmitBatch& batch, const KeyTable& table,
                            const KeyTable::Item* items) {
  count_ = 0;
  if (offers_since_match_++ % kOffersPerTrial >= kOffersInTrial) return;
  const size_t count = batch.count;
  const size_t stride = batch.stride;
  const BlockText text = block;  // A copy, which no store can change.
  const Value* leaf = batch.leaves;
  for (KeyColumn& column : columns_) {
    const bool is_text = column.is_text;
    for (size_t i = 0; i < count; ++i) {
      const Value& value = leaf[i * stride];
      if (is_text && !text.Holds(value.pointer<char>()) && value.size() != 0) return;
      column.words[i] = value.word;
      column.extents[i] = value.extent;
    }
    ++leaf;
  }
  count_ = count;
  block_id_ = block.id();
  table_id_ = table.id();
  item_limit_ = table.size();
  std::copy_n(items, count, items_.begin());
}

bool SharedLookups::Matches(const BlockText& block, const EmitBatch& batch) {
  if (batch.count != count_ || block.id() != block_id_) return false;
  uint64_t difference = 0;
  const Value* leaf = batch.leaves;
  for (const KeyColumn& column : columns_) {
    if (leaf->word != column.words[0]) return false;
    for (size_t i = 0; i < batch.count; ++i) {
      const Value& value = leaf[i * batch.stride];
      difference |= (value.word ^ column.words[i]) |
                    ((value.extent ^ column.extents[i]) & column.extent_mask);
    }
    ++leaf;
  }
  if (difference == 0) offers_since_match_ = 0;
  return difference == 0;
}

EmitList LookupFollower::Find(const SharedLookups& shared, const KeyTable& table,
                              uint64_t** payloads) {
  if (std::exchange(table_id_, shared.table_id()) != shared.table_id()) items_.clear();
  items_.resize(shared.item_limit(), KeyTable::kNoItem);
  EmitList missed;
  for (size_t emit = 0; const KeyTable::Item theirs : shared.items()) {
    if (const KeyTable::Item own = items_[theirs]; own != KeyTable::kNoItem) [[likely]] {
      __builtin_prefetch(payloads[emit] = table[own].payload(), 1);
    } else {
      missed.AddIf(true, emit);
    }
    ++emit;
  }
  return missed;
}

void LookupFollower::Learn(const SharedLookups& shared, const EmitList& missed,
                           const KeyTable::Item* items) {
  for (const size_t emit : missed) items_[shared.items()[emit]] = *items++;
}

}  // namespace szl
