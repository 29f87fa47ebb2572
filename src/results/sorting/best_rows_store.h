// The store of a `rows` table with both `sort` and `limit`. It keeps only the rows that may still
// be among the first, so the ten slowest of a billion requests take the memory of ten.
#pragma once

#include <memory>
#include <queue>
#include <span>
#include <string>
#include <vector>

#include "results/sorting/sort_key.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/stores/store.h"

namespace szl {

// Null unless the table is of that kind, and its limit is small. `writer` must outlive the store.
std::unique_ptr<TableStore> NewBestRowsStore(const SzlTabWriter& writer);

struct EmittedSortColumn {
  size_t leaf;
  LeafEncoder encoder;
  std::span<const std::string_view> values;  // Of the current batch.
};

// Tells which emits such a table might keep, when they are offered out of order.
class BestRowsFilter {
 public:
  // Null where NewBestRowsStore gives null.
  static std::unique_ptr<BestRowsFilter> Of(const SzlTabWriter& writer);
  explicit BestRowsFilter(const SzlTabWriter& writer);

  // `place` sorts as the emits would have come. False if enough others have been offered that come
  // before this one, or that have the same place.
  bool Admits(const Value* leaves, std::string_view place);

 private:
  uint64_t limit_;
  std::vector<EmittedSortColumn> sort_columns_;
  SortKey key_;
  std::priority_queue<std::string> best_;
};

}  // namespace szl
