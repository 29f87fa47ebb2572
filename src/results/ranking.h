// Finds the columns that a ranking names, as in --sort and the clauses sort() and limit().
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "results/columns.h"

namespace szl {

struct SortColumn {
  size_t column = 0;  // Its place in Columns::all.
  bool is_descending = false;
};

// Each of `names` is a column's, after a `-` for descending order or an optional `+`. Those that
// the table lacks are passed over, so that one list can serve several tables.
std::vector<SortColumn> FindSortColumns(std::span<const std::string> names, const Columns& columns);

// Fails, listing the columns, unless each of `names` is found in at least one of `tables`.
Status CheckSortColumns(std::span<const std::string> names, std::span<const Columns> tables);

}  // namespace szl
