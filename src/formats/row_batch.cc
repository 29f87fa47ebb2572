#include "formats/row_batch.h"

#include <algorithm>

#include "codec/byte_order_mark.h"
#include "formats/scanning.h"
#include "runtime/strings.h"
#include "runtime/tuples.h"
#include "simd/short_numbers.h"

namespace szl {

RowBatch::PlainCellTest::PlainCellTest() {
  for (size_t first = 0; first < sizes_.size(); ++first)
    sizes_[first] = first <= ' ' ? UINT64_MAX : 0;
}

void RowBatch::Prepare(Context& context, PieceReader& reader, std::vector<Field> fields) {
  source_id_ = context.source->id;
  parser_ = nullptr;
  auto& parser = static_cast<HeaderParser&>(reader.parser());
  if (fields.empty()) return;
  rules_ = parser.Rules();
  const bool has_header = parser.fields() != RecordParser::Fields::kUnnamed;
  for (const Field& field : fields) {
    if (!field.column || *field.column < rules_.fewest_cells) continue;
    if (has_header) return;
    rules_.fewest_cells = *field.column + 1;
  }

  parser_ = &parser;
  fields_ = std::move(fields);
  plain_test_ = {};
  for (const std::string& text : rules_.special_cells) plain_test_.Exclude(text);
  for (const std::string& text : context.source->dialect.null_texts) plain_test_.Exclude(text);
}

bool RowBatch::MakeTuples(Context& context, PieceReader& reader, const Value& record) {
  if (parser_ == nullptr || context.source == nullptr || !IsPreparedFor(*context.source) ||
      !ahead_.Split(context, record, rules_.syntax, TupleSlots(fields_.size())))
    return false;
  texts_.clear();
  parser_->DropTexts();
  BeginRows();
  for (size_t field = 0; field < fields_.size(); ++field) FillField(context, reader, field);
  return true;
}

// Leaves out the rows that do not fit, and makes all the fields of the others present.
void RowBatch::BeginRows() {
  const CellGrid::Cells cells = ahead_.grid().cells();
  const CellGrid::Row* next = ahead_.grid().rows().data();
  const size_t fewest = rules_.fewest_cells;
  const bool may_have_more = parser_->fields() == RecordParser::Fields::kUnnamed;
  const size_t most = parser_->names().size();
  const bool trims_rows = rules_.trims_rows;
  const size_t fields = fields_.size();
  const auto has_empty_surplus = [&](CellGrid::Row row) {
    const size_t surplus = row.cells - fewest;
    return row.cells <= most && cells.starts[row.first_cell + fewest] + surplus - 1 == row.end;
  };
  for (RowsAhead::Row& made : ahead_.rows()) {
    const CellGrid::Row row = *next++;
    const bool fits =
        row.cells == fewest || (row.cells > fewest && (may_have_more || has_empty_surplus(row)));
    if (!fits || made.text[0] == kByteOrderMark[0] ||
        (trims_rows && std::string_view(made.text, made.size).ends_with(' '))) [[unlikely]]
      made.size = RowsAhead::Row::kNotMade;
    made.values[fields] = Value::Uint(UINT64_MAX);
    for (size_t slot = fields + 1; slot < TupleSlots(fields); ++slot) [[unlikely]]
      made.values[slot] = Value::Uint(UINT64_MAX);
  }
}

void RowBatch::FillField(Context& context, PieceReader& reader, size_t field) {
  const Field& wanted = fields_[field];
  if (!wanted.column) {
    for (RowsAhead::Row& made : ahead_.rows()) {
      if (!MakeAbsent(field, made.values)) made.size = RowsAhead::Row::kNotMade;
    }
    return;
  }
  const auto fill = [&](auto convert) {
    ahead_.grid().has_quotes() || ahead_.grid().has_escapes()
        ? FillColumn<true>(context, reader, field, convert)
        : FillColumn<false>(context, reader, field, convert);
  };
  switch (wanted.kind) {
    case Kind::kBytes:
    case Kind::kVerbatim:
      return fill([](std::string_view text, Value& value) {
        value = Value::Bytes(text);
        return true;
      });
    case Kind::kString:
      context.block.Classify();
      if (context.block.IsAscii(ahead_.rows()[0].text)) {
        return fill([](std::string_view text, Value& value) {
          value = Value::String(text, text.size());
          return true;
        });
      }
      return fill([&](std::string_view text, Value& value) {
        return DecodeInBlock(context.block, Value::Bytes(text), value);
      });
    case Kind::kInt:
      return fill([](std::string_view text, Value& value) {
        value = {};
        return simd::ReadShortInt(text, value.word);
      });
    case Kind::kFloat:
      return fill([](std::string_view text, Value& value) {
        value = {};
        return simd::ReadShortDecimal(text, value.word);
      });
    default:
      // A time may need its date, which only FillByParser loads.
      return fill([&, column = *wanted.column](std::string_view text, Value& value) {
        if (rules_.date_column) return false;
        parser_->TakePlainCell(column, text);
        value = {};
        return reader.Read(context, column, wanted.kind, true, value) == Outcome::kPresent;
      });
  }
}

// `convert(text, value)` is for a cell that is plain text. It may give up by returning false.
// Without `kHasMarks`, the grid has no quotes or escapes.
template <bool kHasMarks, class Convert>
void RowBatch::FillColumn(Context& context, PieceReader& reader, size_t field, Convert convert) {
  const CellGrid& grid = ahead_.grid();
  const CellGrid::Cells cells = grid.cells();
  const std::span<const CellGrid::Row> rows = grid.rows();
  RowsAhead::Row* const made = ahead_.rows().data();
  const size_t column = *fields_[field].column;
  const bool has_quotes = grid.has_quotes();
  const bool has_escapes = grid.has_escapes();
  const bool has_backslashes = rules_.syntax.escape.has_value();
  for (size_t row = 0; row < rows.size(); ++row) {
    if (made[row].size == RowsAhead::Row::kNotMade) [[unlikely]]
      continue;
    const std::string_view cell = cells.At(rows[row], column);
    const std::string_view text = kHasMarks && has_quotes ? WithoutEnclosingQuotes(cell) : cell;
    const bool may_be_escaped =
        kHasMarks && has_escapes && (has_backslashes || text.size() != cell.size());
    if (text.empty()) {
      if (rules_.empty_is_absent && MakeAbsent(field, made[row].values)) continue;
    } else if (plain_test_.Passes(text) &&
               (!may_be_escaped || FindAny(text, 0, '"', '\\') == text.size()) &&
               convert(text, made[row].values[field])) [[likely]] {
      continue;
    }
    if (!FillByParser(context, reader, field, row)) made[row].size = RowsAhead::Row::kNotMade;
  }
}

[[gnu::noinline]] bool RowBatch::FillByParser(Context& context, PieceReader& reader, size_t field,
                                              size_t row) {
  const Field& wanted = fields_[field];
  const auto load = [&](size_t column) {
    return LoadCell(context, column, ahead_.grid().cells().At(ahead_.grid().rows()[row], column));
  };
  if (!load(*wanted.column) ||
      (wanted.kind == Kind::kTime && rules_.date_column && !load(*rules_.date_column)))
    return false;
  Value* const tuple = ahead_.rows()[row].values;
  Value& value = tuple[field] = {};
  const Outcome outcome = reader.Read(context, *wanted.column, wanted.kind, wanted.is_read, value);
  if (outcome != Outcome::kPresent) return outcome == Outcome::kAbsent && MakeAbsent(field, tuple);
  return value.owner == nullptr || KeepText(context.heap, value);
}

bool RowBatch::LoadCell(Context& context, size_t column, std::string_view cell) {
  if (!parser_->TakeCell(context, column, cell)) return false;
  if (context.source->dialect.IsNullText(parser_->pieces()[column]))
    parser_->TakePlainCell(column, {});
  return true;
}

inline bool RowBatch::MakeAbsent(size_t field, Value* tuple) const {
  const std::optional<Value>& absent = fields_[field].if_absent;
  if (!absent) return false;
  tuple[field] = *absent;
  PresenceBit(fields_.size(), field).Clear(Value::View(tuple, 0));
  return true;
}

// Moves text off the heap, which is reset after the current record. False if there is no room.
bool RowBatch::KeepText(Heap& heap, Value& text) {
  texts_.reserve(kLongestPass);
  const size_t start = texts_.size();
  const bool fits = text.size() <= texts_.capacity() - start;
  if (fits) texts_.insert(texts_.end(), text.text().begin(), text.text().end());
  heap.Release(std::exchange(text, Value::View(texts_.data() + start, text.extent)));
  return fits;
}

}  // namespace szl
