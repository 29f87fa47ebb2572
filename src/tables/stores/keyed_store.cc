#include "tables/stores/keyed_store.h"

#include <algorithm>
#include <array>

namespace szl {

KeyedStore::KeyedStore(const SzlTabWriter& writer)
    : writer_(writer),
      accumulator_(Accumulator::Create(writer)),
      table_(accumulator_->words()),
      cache_(LeafTypes(writer.type().indices)),
      key_encoder_(WithVerbatimAsBytes(writer.type().indices)),
      natural_keys_(writer.type().indices),
      samples_(writer.Samples()) {}

void KeyedStore::Emit(Context& context, const Value* leaves) { AddRepeated(context, leaves, 1); }

void KeyedStore::AddRepeated(Context& context, const Value* leaves, uint64_t times) {
  if (times == 0) return;
  const BatchOrder order = {counter_.Count(context), leaves};
  UpdateOneKey({.rows = {&leaves, 1},
                .order = order,
                .random = samples_ ? counter_.Draw(context) : 0,
                .times = times});
}

void KeyedStore::AddBatch(Context& context, const EmitBatch& batch) {
  const Updates updates = {.rows = RowsOf(batch), .order = OrderOf(context, batch)};
  if (!has_keys() || batch.count == 1) return UpdateOneKey(updates);
  Items items;
  FindItems(context, batch, items);
  Update(updates, items);
}

void KeyedStore::FindItems(const Context& context, const EmitBatch& batch, Items& items) {
  if (cache_.IsWorthTrying(batch, table_.size())) {
    const EmitList missed = cache_.Find(batch, items.data());
    FindMissed(batch, missed, items);
    cache_.Learn(batch, missed, items.data());
  } else if (shared_ != nullptr && shared_->Matches(context.block, batch)) {
    const EmitList missed = follower_.Find(*shared_, items.data());
    FindMissed(batch, missed, items);
    follower_.Learn(*shared_, missed, items.data());
  } else {
    table_.FindOrAddAll(KeysOf(RowsOf(batch)), items.data());
    if (shared_ != nullptr) shared_->Publish(context.block, batch, table_, items.data());
  }
}

void KeyedStore::FindMissed(const EmitBatch& batch, const EmitList& missed, Items& items) {
  if (missed.size() == 0) return;
  std::array<const Value*, EmitBatch::kMaxCount> rows;
  std::ranges::transform(missed, rows.begin(), [&](size_t emit) { return batch.row(emit); });
  Items found;
  table_.FindOrAddAll(KeysOf({rows.data(), missed.size()}), found.data());
  for (size_t i = 0; const size_t emit : missed) items[emit] = found[i++];
}

HashedKeys KeyedStore::KeysOf(std::span<const Value* const> rows) {
  hashes_.resize(EmitBatch::kMaxCount);
  return HashKeys(key_encoder_.EncodeAll(rows), hashes_.data());
}

KeyedEmits KeyedStore::EncodeKeys(const Context& context, const EmitBatch& batch) {
  const std::span<const Value* const> rows = RowsOf(batch);
  return {KeysOf(rows), rows, OrderOf(context, batch)};
}

BatchOrder KeyedStore::OrderOf(const Context& context, const EmitBatch& batch) {
  return {counter_.Count(context, (batch.count - 1) * batch.stride + 1), batch.leaves};
}

std::span<const Value* const> KeyedStore::RowsOf(const EmitBatch& batch) {
  // One full batch after another lies in the same place.
  if (rows_.size() != batch.count || rows_.front() != batch.row(0) ||
      rows_.back() != batch.row(batch.count - 1)) {
    rows_.resize(batch.count);
    for (size_t i = 0; i < batch.count; ++i) rows_[i] = batch.row(i);
  }
  return rows_;
}

void KeyedStore::Add(const KeyedEmits& emits) {
  Items items;
  table_.FindOrAddAll(emits.keys, items.data());
  Update({.rows = emits.rows, .order = emits.order}, items);
}

KeyedEmits KeyedStore::AddKnown(const KeyedEmits& emits) {
  Items items;
  std::array<const Value*, EmitBatch::kMaxCount> known_rows;
  table_.FindAll(emits.keys, items.data());
  hashes_.resize(EmitBatch::kMaxCount);
  unknown_keys_.resize(EmitBatch::kMaxCount);
  unknown_rows_.resize(EmitBatch::kMaxCount);
  // Each emit is written to both lists, since a branch could not be predicted.
  size_t known = 0;
  for (size_t i = 0; i < emits.rows.size(); ++i) {
    known_rows[known] = unknown_rows_[i - known] = emits.rows[i];
    unknown_keys_[i - known] = emits.keys.keys[i];
    hashes_[i - known] = emits.keys.hashes[i];
    items[known] = items[i];
    known += items[i] != KeyTable::kNoItem ? 1 : 0;
  }
  if (known != 0) Update({.rows = {known_rows.data(), known}, .order = emits.order}, items);
  const size_t unknown = emits.rows.size() - known;
  return {{{unknown_keys_.data(), unknown}, hashes_.data()},
          {unknown_rows_.data(), unknown},
          emits.order};
}

void KeyedStore::Update(Updates updates, const Items& items) {
  std::array<uint64_t*, EmitBatch::kMaxCount> states;
  table_.GetPayloads({items.data(), updates.size()}, states.data());
  updates.states = states.data();
  Accumulate(updates);
}

void KeyedStore::UpdateOneKey(Updates updates) {
  const bool is_known = !has_keys() && table_.size() != 0;
  const size_t item = is_known ? 0 : table_.FindOrAdd(key_encoder_.Encode(updates.rows[0]));
  std::array<uint64_t*, EmitBatch::kMaxCount> states;
  std::fill_n(states.data(), updates.size(), table_[item].payload());
  updates.states = states.data();
  updates.has_one_state = true;
  Accumulate(updates);
}

void KeyedStore::Accumulate(Updates& updates) {
  updates.first_value = key_encoder_.leaf_count();
  accumulator_->Add(updates);
  set_memory(table_.Memory() + accumulator_->allocated() + cache_.Memory() + follower_.Memory());
}

void KeyedStore::Sort() {
  if (!natural_keys_.is_needed()) return table_.Sort();
  table_.Sort([&](std::string_view key) { return natural_keys_.Encode(key); });
}

void KeyedStore::Clear() {
  ReleaseStates();
  accumulator_ = Accumulator::Create(writer_);
  table_.Clear();
  cache_ = KeyCache(LeafTypes(writer_.type().indices));
  follower_ = {};
  set_memory(0);
}

void KeyedStore::Flush(size_t item, std::string& state) const {
  accumulator_->Flush(table_[item].payload(), state);
}

void KeyedStore::Results(size_t item, SzlResults& results) const {
  accumulator_->Results(table_[item].payload(), results);
}

bool KeyedStore::MergeInto(size_t item, SzlTabEntry& entry) const {
  return accumulator_->MergeInto(table_[item].payload(), entry);
}

void KeyedStore::ReleaseStates() {
  if (accumulator_->allocated() == 0) return;
  for (size_t item = 0; item < table_.size(); ++item) accumulator_->Release(table_[item].payload());
}

}  // namespace szl
