// The store of a `rows` table with both `sort` and `limit`. It keeps only the rows that may still
// be among the first, so the ten slowest of a billion requests take the memory of ten.
#pragma once

#include <memory>

#include "tables/stores/store.h"

namespace szl {

// Null unless the table is of that kind, and its limit is small. `writer` must outlive the store.
std::unique_ptr<TableStore> NewBestRowsStore(const SzlTabWriter& writer);

}  // namespace szl
