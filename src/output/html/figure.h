// Chooses a table's chart from its columns, and gathers what the chart shows.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "output/grid.h"

namespace szl {

// Holds a bounded amount, however many rows there are.
class Figure {
 public:
  virtual ~Figure() = default;

  virtual void Add(Row row) = 0;
  // The chart, with a note if it leaves rows out. Empty if there is nothing to show.
  virtual std::string Draw() = 0;
};

// Null if the table has nothing to measure. `grid` must outlive it.
std::unique_ptr<Figure> FigureFor(const Grid& grid);

// A paragraph of small print.
std::string Note(std::string_view text);

}  // namespace szl
