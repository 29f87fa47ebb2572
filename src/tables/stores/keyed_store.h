#pragma once

#include "tables/stores/accumulator.h"
#include "tables/stores/emit_counter.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/stores/natural_keys.h"
#include "tables/stores/shared_lookups.h"
#include "tables/stores/slot_table.h"
#include "tables/stores/store.h"

namespace szl {

// A batch of emits with their encoded keys, which are padded.
struct KeyedEmits {
  std::span<const std::string_view> keys;
  std::span<const Value* const> rows;
  BatchOrder order;
};

// The store of the kinds that aggregate. A batch goes through three tight loops: its keys are
// encoded, then looked up, and then the kind's accumulator updates their states.
class KeyedStore final : public TableStore {
 public:
  explicit KeyedStore(const SzlTabWriter& writer);
  ~KeyedStore() override { ReleaseStates(); }

  void Emit(Context& context, const Value* leaves) override;
  bool TakesBatches() const override { return !samples_; }
  void AddBatch(Context& context, const EmitBatch& batch) override;

  // For stores of one thread whose indices have the same leaves. `shared` must outlive all batches.
  void Share(SharedLookups* shared) { shared_ = shared; }

  // The two halves of AddBatch, which may be done by different stores of one table. The first's
  // result is valid until this store next encodes.
  KeyedEmits EncodeKeys(const Context& context, const EmitBatch& batch);
  void Add(KeyedEmits emits, uint64_t random = 0);

  // Adds the emits whose keys it has already. Returns the others, which are valid until the next
  // call.
  KeyedEmits AddKnown(KeyedEmits emits);

  void Sort() override;
  void Clear() override;

  size_t size() const override { return table_.size(); }
  std::string_view key(size_t item) const override { return table_.SortedKey(item); }
  void Flush(size_t item, std::string& state) const override;
  void Results(size_t item, SzlResults& results) const override;
  bool MergeInto(size_t item, SzlTabEntry& entry) const override;

  // The four above also serve a store that has not been sorted. Its items are then some of the
  // numbers below slot_count(), and their keys are yet to go through NaturalKeys.
  size_t slot_count() const { return table_.capacity(); }
  // Sets `items` to those from `begin` up to `end`, in order.
  void ListItems(size_t begin, size_t end, std::vector<size_t>& items) const {
    table_.ListUsed(begin, end, items);
  }
  std::optional<size_t> FindItem(std::string_view key) const { return table_.PlaceOf(key); }
  void PrefetchKey(size_t item) const { table_[item].PrefetchKey(); }

 private:
  std::span<const Value* const> RowsOf(const EmitBatch& batch);
  BatchOrder OrderOf(const Context& context, const EmitBatch& batch);
  void Update(std::span<const Value* const> rows, BatchOrder order, uint64_t* const* states,
              uint64_t random = 0);
  void ReleaseStates();

  const SzlTabWriter& writer_;
  std::unique_ptr<Accumulator> accumulator_;
  SlotTable table_;
  LeafEncoder key_encoder_;
  NaturalKeys natural_keys_;
  std::vector<const Value*> rows_;
  std::vector<std::string_view> unknown_keys_;
  std::vector<const Value*> unknown_rows_;
  SharedLookups* shared_ = nullptr;
  LookupFollower follower_;
  bool samples_;
  EmitCounter counter_;
};

}  // namespace szl
