// Lines up the cells of the format `table`, and fits them to a terminal.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "output/grid.h"

namespace szl {

// Any threads may call Measure at once. After Settle, the same goes for Append.
class ColumnLayout {
 public:
  struct Style {
    bool is_number = false;
    bool is_time = false;
  };

  // `measure` is the column that bars show. With a `terminal_width` of 0, nothing is cut.
  ColumnLayout(std::vector<Style> styles, std::optional<size_t> measure, size_t terminal_width);

  void Measure(Row row);
  // Chooses the widths for the rows so far.
  void Settle();

  // The names of the columns, and a rule below them.
  void AppendHeader(Row names, std::string& out) const;
  void Append(Row row, std::string& out) const;

  // How many of the last columns there is no room for.
  size_t hidden_count() const { return styles_.size() - widths_.size(); }

 private:
  size_t CutTo(size_t widest_text, size_t column) const;
  size_t LineWidth(size_t widest_text, size_t columns) const;

  const std::vector<Style> styles_;
  const std::optional<size_t> measure_;
  const size_t terminal_width_;

  std::vector<std::atomic<size_t>> widest_cells_;
  std::atomic<double> largest_measure_ = 0;
  std::atomic<int> measures_ = 0;  // Counted only as far as bars need.

  std::vector<size_t> widths_;  // Of the columns that are shown.
  size_t bar_width_ = 0;
};

}  // namespace szl
