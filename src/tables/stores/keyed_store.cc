#include "tables/stores/keyed_store.h"

#include <algorithm>
#include <array>

namespace szl {

static_assert(EmitBatch::kMaxCount <= SlotTable::kMaxBatch);

KeyedStore::KeyedStore(const SzlTabWriter& writer)
    : writer_(writer),
      accumulator_(Accumulator::Create(writer)),
      table_(accumulator_->words(), SlotTable::Packing::kSparse),
      key_encoder_(WithVerbatimAsBytes(writer.type().indices)),
      natural_keys_(writer.type().indices),
      samples_(writer.Samples()) {}

void KeyedStore::Emit(Context& context, const Value* leaves) {
  const KeyedEmits emit = EncodeKeys(context, {.leaves = leaves, .count = 1});
  Add(emit, samples_ ? counter_.Draw(context) : 0);
}

void KeyedStore::AddBatch(Context& context, const EmitBatch& batch) {
  if (shared_ == nullptr) return Add(EncodeKeys(context, batch));
  std::array<uint64_t*, EmitBatch::kMaxCount> states;
  const auto find = [&](size_t emit) {
    return table_.FindOrAdd(key_encoder_.Encode(batch.row(emit))).payload;
  };
  const bool is_repeated = shared_->Matches(context.block, batch);
  if (!is_repeated || !follower_.Follow(*shared_, table_, batch.count, states.data(), find))
    table_.FindOrAddAll(key_encoder_.EncodeAll(RowsOf(batch)), states.data());
  if (!is_repeated) shared_->Publish(context.block, batch, table_, states.data());
  Update(RowsOf(batch), OrderOf(context, batch), states.data());
}

KeyedEmits KeyedStore::EncodeKeys(const Context& context, const EmitBatch& batch) {
  const std::span<const Value* const> rows = RowsOf(batch);
  if (key_encoder_.leaf_count() == 0) return {{}, rows, OrderOf(context, batch)};
  return {key_encoder_.EncodeAll(rows), rows, OrderOf(context, batch)};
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

void KeyedStore::Add(KeyedEmits emits, uint64_t random) {
  std::array<uint64_t*, EmitBatch::kMaxCount> states;
  if (key_encoder_.leaf_count() == 0) {
    std::fill_n(states.data(), emits.rows.size(), table_.FindOrAdd("").payload);
  } else {
    table_.FindOrAddAll(emits.keys, states.data());
  }
  Update(emits.rows, emits.order, states.data(), random);
}

void KeyedStore::Update(std::span<const Value* const> rows, BatchOrder order,
                        uint64_t* const* states, uint64_t random) {
  accumulator_->Add({rows, key_encoder_.leaf_count(), states, order, random});
  set_memory(table_.PeakMemory() + accumulator_->allocated() + follower_.Memory());
}

KeyedEmits KeyedStore::AddKnown(KeyedEmits emits) {
  std::array<uint64_t*, EmitBatch::kMaxCount> states;
  std::array<const Value*, EmitBatch::kMaxCount> known_rows;
  table_.FindAll(emits.keys, states.data());
  unknown_keys_.resize(EmitBatch::kMaxCount);
  unknown_rows_.resize(EmitBatch::kMaxCount);
  // Each emit is written to both lists, since a branch could not be predicted.
  size_t known = 0;
  for (size_t i = 0; i < emits.rows.size(); ++i) {
    known_rows[known] = unknown_rows_[i - known] = emits.rows[i];
    unknown_keys_[i - known] = emits.keys[i];
    states[known] = states[i];
    known += states[i] != nullptr ? 1 : 0;
  }
  if (known != 0) Update({known_rows.data(), known}, emits.order, states.data());
  const size_t unknown = emits.rows.size() - known;
  return {{unknown_keys_.data(), unknown}, {unknown_rows_.data(), unknown}, emits.order};
}

void KeyedStore::Sort() {
  if (!natural_keys_.is_needed()) return table_.Sort();
  table_.Sort([&](std::string_view key) { return natural_keys_.Encode(key); });
}

void KeyedStore::Clear() {
  ReleaseStates();
  accumulator_ = Accumulator::Create(writer_);
  table_.Clear();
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
  table_.ForEach([&](Slot slot) { accumulator_->Release(slot.payload()); });
}

}  // namespace szl
