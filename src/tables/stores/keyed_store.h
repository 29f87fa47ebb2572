#pragma once

#include "tables/stores/accumulator.h"
#include "tables/stores/emit_counter.h"
#include "tables/stores/key_cache.h"
#include "tables/stores/key_table.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/stores/natural_keys.h"
#include "tables/stores/shared_lookups.h"
#include "tables/stores/store.h"

namespace szl {

// A batch of emits with their encoded keys.
struct KeyedEmits {
  HashedKeys keys;
  std::span<const Value* const> rows;
  BatchOrder order;
};

// The store of the kinds that aggregate. A batch goes through tight loops: its keys are encoded,
// hashed and looked up, and then the kind's accumulator updates their states. Keys that a KeyCache
// or a LookupFollower knows go straight to the last.
class KeyedStore final : public TableStore {
 public:
  explicit KeyedStore(const SzlTabWriter& writer);
  ~KeyedStore() override { ReleaseStates(); }

  void Emit(Context& context, const Value* leaves) override;
  bool TakesBatches() const override { return !samples_; }
  void AddBatch(Context& context, const EmitBatch& batch) override;
  bool TakesRepeats() const override { return accumulator_->TakesRepeats(); }
  void AddRepeated(Context& context, const Value* leaves, uint64_t times) override;

  // For stores of one thread whose indices have the same leaves. `shared` must outlive all batches.
  void Share(SharedLookups* shared) { shared_ = shared; }

  // The two halves of AddBatch, which may be done by different stores of one table. The first's
  // result is valid until this store next encodes.
  KeyedEmits EncodeKeys(const Context& context, const EmitBatch& batch);
  void Add(const KeyedEmits& emits);

  // Adds the emits whose keys it has already. Returns the others, which are valid until the next
  // call.
  KeyedEmits AddKnown(const KeyedEmits& emits);

  void Sort() override;
  void Clear() override;

  size_t size() const override { return table_.size(); }
  std::string_view key(size_t item) const override { return table_.KeyOf(item); }
  void Flush(size_t item, std::string& state) const override;
  void Results(size_t item, SzlResults& results) const override;
  bool MergeInto(size_t item, SzlTabEntry& entry) const override;

  // The five above also serve a store that has not been sorted. Its keys are then in the order of
  // their arrival, and are yet to go through NaturalKeys.
  std::optional<size_t> FindItem(std::string_view key) const { return table_.Find(key); }
  bool PutAggregate(size_t item, size_t aggregate, SzlEncoder out) const {
    return accumulator_->PutAggregate(table_[item].payload(), aggregate, out);
  }

 private:
  using Items = std::array<KeyTable::Item, EmitBatch::kMaxCount>;
  using States = std::array<uint64_t*, EmitBatch::kMaxCount>;

  bool has_keys() const { return key_encoder_.leaf_count() != 0; }
  std::span<const Value* const> RowsOf(const EmitBatch& batch);
  BatchOrder OrderOf(const Context& context, const EmitBatch& batch);
  HashedKeys KeysOf(std::span<const Value* const> rows);
  void FindStates(const Context& context, const EmitBatch& batch, States& states);
  void FindItems(std::span<const Value* const> rows, Items& items);
  // Returns their items.
  Items FindMissed(const EmitBatch& batch, const EmitList& missed, States& states);
  // These three fill in the rest of `updates`.
  void UpdateItems(Updates updates, const Items& items);
  void UpdateOneKey(Updates updates);
  void Update(Updates& updates, const States& states);
  void ReleaseStates();

  const SzlTabWriter& writer_;
  std::unique_ptr<Accumulator> accumulator_;
  KeyTable table_;
  KeyCache cache_;
  LeafEncoder key_encoder_;
  NaturalKeys natural_keys_;
  std::vector<const Value*> rows_;
  std::vector<uint64_t> hashes_;
  std::vector<std::string_view> unknown_keys_;
  std::vector<const Value*> unknown_rows_;
  SharedLookups* shared_ = nullptr;
  LookupFollower follower_;
  bool samples_;
  EmitCounter counter_;
};

}  // namespace szl
