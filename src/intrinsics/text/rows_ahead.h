// For a routine that cuts the record into cells. It splits the next records of the block along with
// the current one, so that the routine can make all their results in a few tight loops.
#pragma once

#include <span>
#include <vector>

#include "codec/cell_grid.h"
#include "kernels/made_rows.h"
#include "runtime/routine.h"

namespace szl {

class RowsAhead {
 public:
  using Row = kernels::MadeRows::Row;

  // `state` is the routine's, of which this is a part.
  FastPath Path(const void* state) const;

  bool Take(const Context& context, const Value& record, Value& result) {
    return made_.Take(context, record, result);
  }

  // After Take has failed. Returns false if `record` is not the block's current one, or has been
  // looked at. Otherwise the caller must fill each row's values, or mark it as not made.
  // A row has `slots` values, or with none it has one for each cell.
  bool Split(const Context& context, const Value& record, const CellSyntax& syntax, size_t slots);

  const CellGrid& grid() const { return grid_; }
  // One for each of the grid's.
  std::span<Row> rows() { return {made_.rows.data(), made_.count}; }

 private:
  kernels::MadeRows made_;
  CellGrid grid_;
  std::vector<Value> values_;
  size_t rows_wanted_ = 1;
};

}  // namespace szl
