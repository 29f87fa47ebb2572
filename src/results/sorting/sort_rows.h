// Sorting makes a copy of a table with an item for each row. The item's key is the row's sort
// columns, whose encoding already compares as the values do, inverted for descending order. Its
// state is the row's own key, after its size, and then its values. The copy is spilled and merged
// as a collection is, so rows that tie stay in the order in which they came.
#pragma once

#include <cstdint>
#include <vector>

#include "base/status.h"
#include "results/ranking.h"
#include "results/rows.h"
#include "results/sorting/item_sorter.h"

namespace szl {

struct RowOrder {
  std::vector<SortColumn> columns;
  uint64_t limit = UINT64_MAX;  // At least 1.
  // If there are any, the limit is on each group of rows that agree in these.
  std::vector<SortColumn> limit_by;
};

// `keys` is how to read the rows. If that is in any order, their keys break ties, to the same end.
Result<SortedCopy> SortRows(const Rows& rows, const RowOrder& order, KeyOrder keys,
                            const ResultOptions& options);

}  // namespace szl
