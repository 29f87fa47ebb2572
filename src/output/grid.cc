#include "output/grid.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <iterator>

#include "codec/duration.h"
#include "codec/time/calendar.h"
#include "codec/time/print.h"
#include "codec/value_text.h"
#include "output/formats.h"
#include "output/safe_text.h"
#include "results/type_survey.h"
#include "tables/kinds/rows.h"

namespace szl {
namespace {

using SzlKind = SzlType::Kind;
using Role = SzlColumn::Role;

// Seven digits, or more if that takes in the whole part and two decimals. A key has all its digits,
// since rounding must not make two keys look the same.
void SetFloat(double value, bool is_key, Cell& cell) {
  if (std::isfinite(value)) cell.number = value;
  if (is_key) {
    fmt::format_to(std::back_inserter(cell.text), "{}", value);
    return;
  }
  int digits = 7;
  for (double bound = 1e5; digits < 15 && std::abs(value) >= bound; bound *= 10) ++digits;
  std::array<char, kLongestNumber> text;
  cell.text.append(text.data(), WriteRounded(value, digits, text.data()) - text.data());
}

void SetTime(uint64_t time, TimeZone& zone, Cell& cell) {
  if (!AppendFormattedTime("%Y-%m-%d %H:%M:%S", time, zone, cell.text)) {
    cell.text = std::to_string(time);
    return;
  }
  const auto seconds = static_cast<int64_t>(time / kMicrosPerSecond);
  const uint64_t micros = time % kMicrosPerSecond;
  if (micros != 0) cell.text += fmt::format(".{:06}", micros);
  cell.text.append(" ").append(zone.At(seconds).abbreviation);
  cell.number = static_cast<double>(zone.ToLocal(seconds)) + static_cast<double>(micros) * 1e-6;
}

void SetInteger(std::integral auto value, Cell& cell) {
  AppendDecimal(value, cell.text);
  cell.number = static_cast<double>(value);
}

// Escapes the cell's text if need be, and returns its width.
size_t MakePrintable(std::string& text) {
  if (!MayBeUnprintable(text)) return text.size();
  text = Printable(text);
  return DisplayWidth(text);
}

void SetNumber(Number number, bool is_key, Cell& cell) {
  if (!number.is_whole()) return SetFloat(number.as_float(), is_key, cell);
  AppendNumber(number, cell.text);
  cell.number = number.ToFloat();
}

void SetCell(const SzlType& declared, bool is_key, const Value& value, TimeZone& zone, Cell& cell) {
  cell.text.clear();
  cell.number.reset();
  const SzlType& type = PresentType(declared);
  if (IsAbsent(declared, value)) {
    cell.text = "∅";
  } else if (type.kind == SzlKind::kString) {
    cell.text += value.text();
  } else if (type.kind == SzlKind::kVerbatim) {
    cell.text += value.text();
    if (const std::optional<Number> number = ParseNumber(cell.text))
      cell.number = number->ToFloat();
  } else if (type.kind == SzlKind::kInt) {
    SetInteger(value.as_int(), cell);
  } else if (type.kind == SzlKind::kUint) {
    SetInteger(value.as_uint(), cell);
  } else if (type.kind == SzlKind::kFloat) {
    SetFloat(FloatOf(value), is_key, cell);
  } else if (type.kind == SzlKind::kNumber) {
    SetNumber(NumberOf(value), is_key, cell);
  } else if (type.kind == SzlKind::kTime) {
    SetTime(value.as_uint(), zone, cell);
  } else if (type.kind == SzlKind::kDuration) {
    AppendDuration(value.as_int(), cell.text);
    cell.number = DurationInSeconds(value.as_int());
  } else if (type.kind == SzlKind::kFingerprint) {
    AppendFingerprintLiteral(value.as_uint(), cell.text);
  } else {
    RowText text(cell.text);
    PutSzlValue(type, value, text);
    text.Flush();
  }
  cell.width = MakePrintable(cell.text);
}

}  // namespace

Cell TextCell(std::string text) {
  const size_t width = MakePrintable(text);
  return {std::move(text), width};
}

bool IsQuantity(const SzlType& type) {
  using enum SzlType::Kind;
  const SzlKind kind = PresentType(type).kind;
  return kind == kInt || kind == kUint || kind == kFloat || kind == kNumber || kind == kDuration;
}

Row RowPresenter::Present(Cells row) {
  for (size_t i = 0; i < row.size(); ++i)
    SetCell(columns_.all[i].type, i < columns_.index_count, row[i], zone_, cells_[i]);
  return cells_;
}

Result<Grid> Grid::Of(const Rows& rows, TimeZone zone) {
  SZL_ASSIGN_OR_RETURN(SzlType shown, ShownRowType(rows, Survey::kVerbatim));
  return Grid(rows, std::move(shown), zone);
}

Grid::Grid(const Rows& rows, SzlType shown, TimeZone zone)
    : rows_(rows), shown_(std::move(shown)), zone_(zone) {
  measure_ = FindNumbers(Role::kWeight);
  if (!measure_ && (has_totals() || FindNumbers(Role::kLabel))) {
    measure_ = FindNumbers(Role::kValue);
  }
  const std::optional<size_t> rank = rows.first_sort_column();
  if (rank && *rank >= key_count() && is_number(*rank)) measure_ = rank;
}

// The indices of a `rows` table say that its rows are about those keys.
bool Grid::has_totals() const {
  return rows_.writer().HasOneRow() || (IsRowsTable(rows_.writer().type()) && key_count() > 0);
}

std::optional<size_t> Grid::FindNumbers(Role role) const {
  for (size_t i = key_count(); i < columns().size(); ++i) {
    if (columns()[i].role == role && is_number(i)) return i;
  }
  return std::nullopt;
}

std::vector<Cell> HeaderOf(const Columns& columns) {
  std::vector<Cell> header;
  for (const SzlColumn& column : columns.all) header.push_back(TextCell(column.name));
  return header;
}

}  // namespace szl
