#include "tables/stores/keyed_store.h"

#include <algorithm>
#include <array>

#include "tables/stores/equal_runs.h"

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
  Updates updates = {.rows = RowsOf(batch), .order = OrderOf(context, batch)};
  if (!has_keys() || batch.count == 1) return UpdateOneKey(updates);
  States states;
  FindStates(context, batch, states);
  Update(updates, states);
}

void KeyedStore::FindStates(const Context& context, const EmitBatch& batch, States& states) {
  table_.Reserve(batch.count);
  if (cache_.IsWorthTrying(batch, table_.size())) {
    const EmitList missed = cache_.Find(batch, table_, states.data());
    if (missed.size() != 0) cache_.Learn(batch, missed, FindMissed(batch, missed, states).data());
  } else if (shared_ != nullptr && shared_->Matches(context.block, batch)) {
    const EmitList missed = follower_.Find(*shared_, table_, states.data());
    if (missed.size() != 0)
      follower_.Learn(*shared_, missed, FindMissed(batch, missed, states).data());
  } else {
    Items items;
    FindItems(RowsOf(batch), items);
    if (shared_ != nullptr) shared_->Publish(context.block, batch, table_, items.data());
    table_.GetPayloads({items.data(), batch.count}, states.data());
  }
}

void KeyedStore::FindItems(std::span<const Value* const> rows, Items& items) {
  const size_t leaves = key_encoder_.leaf_count();
  if (!SeemToHaveRuns(rows, 0, leaves)) return table_.FindOrAddAll(KeysOf(rows), items.data());
  std::array<const Value*, EmitBatch::kMaxCount> keys;
  std::array<uint16_t, EmitBatch::kMaxCount> run_of;
  keys[0] = rows[0];
  uint16_t run = run_of[0] = 0;
  for (size_t i = 1; i < rows.size(); ++i) {
    run_of[i] = run += AreSurelyEqual(rows[i - 1], rows[i], leaves) ? 0 : 1;
    keys[run] = rows[i];
  }
  Items of_runs;
  table_.FindOrAddAll(KeysOf({keys.data(), run + size_t{1}}), of_runs.data());
  for (size_t i = 0; i < rows.size(); ++i) items[i] = of_runs[run_of[i]];
}

KeyedStore::Items KeyedStore::FindMissed(const EmitBatch& batch, const EmitList& missed,
                                         States& states) {
  std::array<const Value*, EmitBatch::kMaxCount> rows;
  std::ranges::transform(missed, rows.begin(), [&](size_t emit) { return batch.row(emit); });
  Items items;
  table_.FindOrAddAll(KeysOf({rows.data(), missed.size()}), items.data());
  for (size_t i = 0; const size_t emit : missed) states[emit] = table_[items[i++]].payload();
  return items;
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
  UpdateItems({.rows = emits.rows, .order = emits.order}, items);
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
  if (known != 0) UpdateItems({.rows = {known_rows.data(), known}, .order = emits.order}, items);
  const size_t unknown = emits.rows.size() - known;
  return {{{unknown_keys_.data(), unknown}, hashes_.data()},
          {unknown_rows_.data(), unknown},
          emits.order};
}

void KeyedStore::UpdateItems(Updates updates, const Items& items) {
  States states;
  table_.GetPayloads({items.data(), updates.size()}, states.data());
  Update(updates, states);
}

void KeyedStore::UpdateOneKey(Updates updates) {
  const bool is_known = !has_keys() && table_.size() != 0;
  const size_t item = is_known ? 0 : table_.FindOrAdd(key_encoder_.Encode(updates.rows[0]));
  States states;
  std::fill_n(states.data(), updates.size(), table_[item].payload());
  updates.has_one_state = true;
  Update(updates, states);
}

void KeyedStore::Update(Updates& updates, const States& states) {
  updates.states = states.data();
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
