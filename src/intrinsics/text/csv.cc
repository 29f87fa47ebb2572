// splitcsvline and splitcsv. Their fields are views into the argument, but for the rare one that
// has a doubled quote to undo.
#include "intrinsics/text/csv.h"

#include <algorithm>
#include <vector>

#include "codec/byte_order_mark.h"
#include "codec/csv_cells.h"
#include "intrinsics/groups.h"
#include "intrinsics/text/pieces.h"
#include "intrinsics/text/rows_ahead.h"
#include "runtime/arrays.h"
#include "runtime/strings.h"

namespace szl {
namespace {

// The text of a cell of `row`, owned. It is a view, unless it has doubled quotes.
inline Value CsvCellBytes(Heap& heap, const Value& row, const CsvCell& cell) {
  if (cell.doubled_quotes == 0) [[likely]] {
    return SubBytes(row, cell.Text());
  }
  const Value bytes = NewBytes(heap, cell.raw.size() - cell.doubled_quotes);
  cell.Unescape(bytes.pointer<char>());
  return bytes;
}

struct CsvText {
  std::string_view text;
  char delimiter;
};

// The reader has seen to the record's byte order mark. Other text may be the start of a side file.
[[gnu::always_inline]] inline CsvText AsCsv(const Context& context, const Value& value,
                                            Provenance provenance) {
  if (const InputSource* source = SourceOfText(context, value.text(), provenance))
    return {value.text(), source->delimiter};
  return {WithoutByteOrderMark(value.text()), ','};
}

class SplitLine {
 public:
  explicit SplitLine(const CallSite& site)
      : provenance_(site.arguments[0].provenance),
        use_(site.element_use),
        needed_(std::max<size_t>(ElementsNeeded(site), 1)) {}

  FastPath fast_path() const {
    return provenance_ == Provenance::kOther ? FastPath() : ahead_.Path(this);
  }

  void operator()(Context& context, const Value* args, Value& result) {
    const Value& line = args[0];
    if (ahead_.Take(context, line, result) ||
        (SplitAhead(context, line) && ahead_.Take(context, line, result)))
      return;
    result = {};
    if (line.size() == 0) return;
    const auto [text, delimiter] = AsCsv(context, line, provenance_);
    Pieces fields(context.heap, line);
    for (CsvCursor cursor(text, delimiter); fields.size() < needed_ && !cursor.at_end();)
      fields.AddOwned(CsvCellBytes(context.heap, line, cursor.Next()));
    result = fields.Finish();
  }

 private:
  bool SplitAhead(const Context& context, const Value& line) {
    constexpr size_t kMostSlots = 256;
    const InputSource* const source = SourceOfText(context, line.text(), provenance_);
    if (source == nullptr) return false;
    const size_t slots = !use_ ? 0 : use_->indices.empty() ? 1 : use_->indices.back() + 1;
    const bool makes_all = slots == 0 || slots > kMostSlots;
    if (!ahead_.Split(context, line, {.delimiter = source->delimiter}, makes_all ? 0 : slots))
      return false;

    const CellGrid& grid = ahead_.grid();
    const std::span<const CellGrid::Row> rows = grid.rows();
    RowsAhead::Row* const made = ahead_.rows().data();
    const auto make = [made, cells = grid.cells(), has_escapes = grid.has_escapes()](
                          size_t i, CellGrid::Row row, size_t column) {
      std::string_view text = cells.At(row, column);
      const char first = *text.data();
      if (first == '"') {
        text = WithoutEnclosingQuotes(text);
        if (has_escapes && text.find('"') != std::string_view::npos)
          made[i].size = RowsAhead::Row::kNotMade;
      } else if (!text.empty() && std::min<uint8_t>(first, text.back()) <= ' ') [[unlikely]] {
        text = TrimCsvSpace(text);
      }
      made[i].values[column] = Value::Bytes(text);
    };
    for (size_t i = 0; i < rows.size(); ++i) {
      const CellGrid::Row row = rows[i];
      made[i].extent = row.begin == row.end ? 0 : row.cells;
      for (size_t column = 0; makes_all && column < row.cells; ++column) make(i, row, column);
    }
    if (makes_all) return true;
    for (const size_t column : use_->indices) {
      for (size_t i = 0; i < rows.size(); ++i) {
        if (column < rows[i].cells) make(i, rows[i], column);
      }
    }
    return true;
  }

  Provenance provenance_;
  std::optional<ElementUse> use_;
  size_t needed_;  // Through the last field that the program can tell from none.
  RowsAhead ahead_;
};

Routine BindSplitLine(const CallSite& site) {
  const SplitLine split(site);
  Routine routine = MakeRoutine(split);
  routine.fast_path = split.fast_path();
  return routine;
}

class SplitLines {
 public:
  explicit SplitLines(const CallSite& site) : provenance_(site.arguments[0].provenance) {}
  bool operator()(Context& context, const Value* args, Value& result) {
    auto [rest, delimiter] = AsCsv(context, args[0], provenance_);
    for (const uint64_t number : args[1].scalars()) {
      if (static_cast<int64_t>(number) < 1 && !rest.empty()) {
        return context.Undefined("there is no field {0}: they are numbered from 1",
                                 static_cast<int64_t>(number));
      }
    }
    result = {};
    while (!rest.empty()) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      cells_.clear();
      for (CsvCursor cursor(line, delimiter); !cursor.at_end();) cells_.push_back(cursor.Next());
      for (const uint64_t number : args[1].scalars()) {
        PushValue(context.heap, result,
                  number <= cells_.size() ? CsvCellBytes(context.heap, args[0], cells_[number - 1])
                                          : Value{});
      }
    }
    return true;
  }

 private:
  Provenance provenance_;
  std::vector<CsvCell> cells_;
};

}  // namespace

std::vector<Intrinsic> CsvIntrinsics() {
  return {
      {.name = "splitcsvline",
       .signatures = "(line: bytes): array of bytes",
       .doc = "The fields between the commas of `line`, less the space around them. A field in "
              "double quotes may hold commas, and `\"\"` for a quote. An empty line has no fields.",
       .bind = BindSplitLine},
      {.name = "splitcsv",
       .signatures = "(text: bytes, fields: array of int): array of bytes",
       .doc =
           "Splits each line of `text` as `splitcsvline` does, and gives the chosen fields of all "
           "the lines in one array. Fields are numbered from 1; one that a line lacks is empty.",
       .bind = [](const CallSite& site) { return MakeRoutine(SplitLines(site)); }},
  };
}

}  // namespace szl
