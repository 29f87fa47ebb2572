// Counts the distinct rows of columns that have few values, as a log's statuses and levels do. A
// program then runs once for each, and needs no native code.
//
// Each cell gets a small code: an integer's offset from the column's minimum, or its dictionary
// index. These are the digits of a mixed-radix code for the row, which indexes an array of counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "arrow/row_stream.h"

namespace szl {

// Enough that each of a few thousand distinct rows stands for many.
inline constexpr int64_t kRowsPerTally = int64_t{1} << 17;

class RowTally {
 public:
  // Of consecutive rows, whose `columns` must have integers. False if too many are distinct.
  bool Count(const RowRange& rows, std::span<const size_t> columns);

  // The place of each distinct row's first occurrence, in rising order.
  const std::vector<uint32_t>& firsts() const { return firsts_; }
  // How many rows equal the one at such a place.
  uint32_t CountOf(uint32_t first) const { return counts_[codes_[first]]; }

 private:
  bool AddDigit(const CellRange& cells);

  std::vector<uint16_t> codes_;
  uint64_t code_count_ = 0;
  std::vector<uint32_t> counts_;
  std::vector<uint32_t> firsts_;
};

}  // namespace szl
