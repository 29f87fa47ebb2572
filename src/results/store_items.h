#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "results/merge/run.h"
#include "tables/stores/store.h"

namespace szl {

// A store, seen as an array of items while it is sorted.
class StoreItems final : public ItemArray {
 public:
  explicit StoreItems(std::shared_ptr<const SzlTabWriter> writer);

  TableStore& store() const { return *store_; }

  size_t size() const override { return store_->size(); }
  bool has_distinct_keys() const override { return writer_->Aggregates(); }
  std::string_view key(size_t item) const override { return store_->key(item); }
  std::string_view order(size_t item, std::string& scratch) const override;
  std::string_view state(size_t item, std::string& scratch) const override;
  bool AppendRows(size_t item, SzlResults& rows) const override;
  bool MergeInto(size_t item, SzlTabEntry& entry) const override;

 private:
  std::shared_ptr<const SzlTabWriter> writer_;
  std::unique_ptr<TableStore> store_;
};

// A store that takes no more emits.
struct DrainedStore {
  // Null if it is empty.
  std::shared_ptr<const Run> Sort(const SzlTabWriter& writer) const;

  std::shared_ptr<StoreItems> items;
  size_t memory = 0;
};

}  // namespace szl
