// A table as people read it, for the formats `table` and `html`.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codec/time/zone.h"
#include "results/rows.h"

namespace szl {

struct Cell {
  std::string text;  // Printable.
  size_t width = 0;  // Of the text, in terminal columns.
  // For drawing, so always finite. Of a time, the seconds since 1970 on the local clock.
  std::optional<double> number;
};

using Row = std::span<const Cell>;

// A cell with this text, made printable.
Cell TextCell(std::string text);

// Whether values of the type are aligned to the right, and can be drawn.
bool IsQuantity(const SzlType& type);

// Turns rows into what people read. For one thread.
class RowPresenter {
 public:
  // `columns` must outlive it.
  RowPresenter(const Columns& columns, TimeZone zone)
      : columns_(columns), zone_(zone), cells_(columns.all.size()) {}

  // The result is valid until the next call.
  Row Present(Cells row);

 private:
  const Columns& columns_;
  TimeZone zone_;
  std::vector<Cell> cells_;
};

class Grid {
 public:
  // `rows` must outlive it.
  static Result<Grid> Of(const Rows& rows, TimeZone zone);

  const Rows& rows() const { return rows_; }
  const std::vector<SzlColumn>& columns() const { return rows_.columns().all; }
  size_t key_count() const { return rows_.columns().index_count; }

  // A column of verbatim text counts as numbers if all of it is.
  const SzlType& shown_type(size_t column) const { return PresentType(shown_.fields[column].type); }
  bool is_number(size_t column) const { return IsQuantity(shown_type(column)); }
  bool is_time(size_t column) const { return shown_type(column).kind == SzlType::Kind::kTime; }

  // Whether each row is the totals of its key.
  bool has_totals() const;

  // The column that bars show: the numbers that the rows are sorted by, or else a weight, or else
  // the total or the quantile. A kind that only lists its values has none.
  std::optional<size_t> measure() const { return measure_; }
  // The first column of numbers that has `role`, not counting the key.
  std::optional<size_t> FindNumbers(SzlColumn::Role role) const;

  // A formatter for rows() that calls `format(row, out)` with the cells of each row.
  template <class FormatRow>
  GroupFormatter Formatter(FormatRow format) const {
    return rows_.ByRow(
        [format, presenter = RowPresenter(rows_.columns(), zone_)](
            Cells row, std::string& out) mutable { format(presenter.Present(row), out); });
  }

 private:
  Grid(const Rows& rows, SzlType shown, TimeZone zone);

  const Rows& rows_;
  SzlType shown_;  // Of a row.
  TimeZone zone_;
  std::optional<size_t> measure_;
};

// The names of the columns.
std::vector<Cell> HeaderOf(const Columns& columns);

}  // namespace szl
