#pragma once

#include <mutex>

#include "arrow/c_data.h"
#include "results/rows.h"

namespace szl {

// A table as a stream of typed columns, made a batch at a time. Any thread may read it, and then
// holds `guard`, if there is one.
Result<Owned<ArrowArrayStream>> ExportRows(Rows rows, std::mutex* guard = nullptr);

}  // namespace szl
