// A row as output sees it: one cell for each of the table's Columns. Rows that are read from a
// table and rows that a program has just emitted both take this form, so each format is written
// once.
//
// A cell is a Value with no owner (see runtime/value.h), except that an array, a map or a tuple is
// the text of its encoding (see sawzall/encoding.h).
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codec/digits.h"
#include "results/columns.h"
#include "results/row_view.h"
#include "runtime/number.h"
#include "runtime/value.h"
#include "tables/stores/leaf_encoder.h"

namespace szl {

using Cells = std::span<const Value>;

// The extent of an emitted scalar is meaningless unless its type is optional.
inline bool IsAbsent(const SzlType& type, const Value& cell) {
  return cell.is_absent() && MayBeAbsent(type);
}

inline bool IsTextCell(SzlType::Kind kind) {
  using enum SzlType::Kind;
  return kind == kString || kind == kBytes || kind == kVerbatim;
}

// These two give what a table would have stored, so that a row prints the same whether or not it
// went through one. A table has no -0 and only one NaN.
inline double FloatOf(const Value& cell) {
  const double value = cell.as_float();
  return std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value + 0.0;
}
inline Number NumberOf(const Value& cell) {
  const Number number(cell);
  return number.is_whole() ? number : number.Canonical();
}

// ReadCell, for the less common types.
Value ReadOtherCell(const SzlType& type, SzlDecoder& in, std::string& scratch);

// Takes one value from `in`. The cell's text is in the decoder's bytes or else in `scratch`.
inline Value ReadCell(const SzlType& type, SzlDecoder& in, std::string& scratch) {
  if (type.kind == SzlType::Kind::kInt) return Value::Int(in.GetInt());
  if (type.kind == SzlType::Kind::kString) return Value::Bytes(in.GetString());
  return ReadOtherCell(type, in, scratch);
}

// Calls `visit(field, cell)` for each part of an array, map or tuple, where `field` is the part's
// place in `type.fields`. A map gives each key and then its value.
void ForEachPart(const SzlType& type, const Value& whole, const auto& visit) {
  SzlDecoder in(whole.text());
  std::string scratch;
  const auto visit_fields = [&] {
    for (size_t i = 0; i < type.fields.size(); ++i) {
      visit(i, ReadCell(type.fields[i].type, in, scratch));
    }
  };
  if (type.kind == SzlType::Kind::kTuple) return visit_fields();
  while (in.GetNext()) visit_fields();
}

// Decodes the rows of one table. For one thread.
class CellReader {
 public:
  // `columns` must outlive it.
  explicit CellReader(const Columns& columns);

  // These return false unless the bytes hold just those columns.
  bool ReadKey(std::string_view key) { return Read(0, key_count_, key); }
  bool ReadValues(std::string_view values) { return Read(key_count_, cells_.size(), values); }

  // That of the column's cell at the start of `bytes`, or 0 if it is damaged.
  size_t EncodedSize(size_t column, std::string_view bytes);

  // Of the latest key and values. They last no longer than the bytes that were read.
  Cells cells() const { return cells_; }

 private:
  struct ColumnDecoder {
    const SzlType* type;
    SzlType::Kind kind;  // Of a value that is present.
    bool is_optional;
    std::array<char, kDigitsRoom> digits;
    std::string scratch;
  };

  static bool TakeCommonCell(ColumnDecoder& column, std::string_view& rest, Value& cell);
  bool Read(size_t begin, size_t end, std::string_view rest);

  size_t key_count_;
  std::vector<ColumnDecoder> columns_;
  std::vector<Value> cells_;
};

// Gives the cells of the emits to a `rows` table. For one thread.
class EmittedCells {
 public:
  // `view` must outlive it.
  explicit EmittedCells(const RowView& view);

  // `leaves` are as Sink::Emit receives them. The cells are valid until the next call.
  Cells Of(const Value* leaves);

 private:
  struct Composite {
    size_t column;
    LeafEncoder encoder;
    std::string scratch;
  };

  const RowView& view_;
  const Columns& columns_ = view_.columns();

  // For a view that converts, which it does to whole encoded rows.
  LeafEncoder row_encoder_{view_.stored_row().fields};
  std::string row_;
  CellReader reader_{columns_};

  std::vector<Composite> composites_;  // Any other leaf is a cell as it stands.
  std::vector<Value> cells_;
};

}  // namespace szl
