// Shared by the delimited formats, such as CSV and TSV, whose columns are named by a header.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "codec/cell_grid.h"
#include "codec/csv_cells.h"
#include "formats/format.h"
#include "simd/chunk.h"

namespace szl {

// Calls `visit(index, cell)` for each cell of a padded row that quotes nothing. Returns how many.
template <class Visit>
[[gnu::always_inline]] inline size_t ForEachCell(std::string_view row, char separator,
                                                 Visit visit) {
  size_t count = 0;
  size_t start = 0;
  for (size_t base = 0; base < row.size(); base += simd::kChunkSize) {
    uint64_t ends =
        simd::BaselineChunk(&row[base]).Equal(separator) & simd::FirstBits(row.size() - base);
    for (; ends != 0; ends &= ends - 1) {
      const size_t end = base + std::countr_zero(ends);
      visit(count++, std::string_view(&row[start], end - start));
      start = end + 1;
    }
  }
  visit(count++, std::string_view(row.data() + start, row.size() - start));
  return count;
}

// What a RowBatch must know of a source's rows, to read the usual ones without their parser.
struct RowRules {
  CellSyntax syntax;
  // The fewest cells that a row below a header may have. Any further cells must be empty.
  size_t fewest_cells = 0;
  // Cell texts with a special meaning, such as `\N`, which the parser must see. It also sees any
  // cell with surrounding white space, an escape or a doubled quote.
  std::vector<std::string> special_cells;
  bool empty_is_absent = false;
  bool trims_rows = false;            // Whether the spaces that end a row are no part of it.
  std::optional<size_t> date_column;  // The piece that ReadTime needs beside its own.
};

// A parser that takes its names from the source of each record.
class HeaderParser : public RecordParser {
 public:
  bool IsList(size_t piece) const override { return piece == all_cells_; }

  // For the source of the row that has just been parsed.
  virtual RowRules Rules() const = 0;

  // Sets one piece as Parse would, from a cell of a row that is regular by those rules. Returns
  // false if the cell is not valid.
  virtual bool TakeCell(Context& context, size_t column, std::string_view cell) = 0;
  void TakePlainCell(size_t column, std::string_view text) { pieces_[column] = text; }
  using RecordParser::DropTexts;

 protected:
  HeaderParser(Fields fields, const ParserOptions& options)
      : named_(fields), tuple_(options.tuple) {
    SetNames(fields, {});
  }

  // Returns true if the names have changed.
  bool FollowHeader(const InputSource* source) {
    const uint64_t id = source == nullptr ? 0 : source->id;
    if (id == source_id_) [[likely]] {
      return false;
    }
    source_id_ = id;
    TakeNames(source);
    return true;
  }

  bool has_header() const { return fields() != Fields::kUnnamed; }

  // The text between the quotes of a cell.
  std::string_view Unquoted(const CsvCell& cell) {
    if (cell.doubled_quotes == 0) return cell.raw;
    std::string& text = NewText();
    text.resize(cell.raw.size() - cell.doubled_quotes);
    cell.Unescape(text.data());
    return text;
  }

  // Which pieces the program has a field for.
  std::vector<bool> WantedPieces() const;

  // Completes the pieces of a row that has no header, or fewer cells than it. `needed` is how many
  // the header calls for.
  bool EndUnevenRow(Context& context, std::string_view row, size_t cells, size_t needed);

 private:
  void TakeNames(const InputSource* source);

  Fields named_;
  const Type* tuple_;
  std::optional<uint64_t> source_id_;
  std::optional<size_t> all_cells_;  // The piece that stands for `field`, which is the whole row.
};

// Detects repeated headers among the rows of concatenated files.
class HeaderTest {
 public:
  HeaderTest(std::vector<std::string> names, char delimiter);

  // Whether the first cell of a padded row is one of the names.
  bool MayBeHeader(std::string_view row) const {
    return is_taken_[SlotOf(StartOf(row))] && StartsWithName(row);
  }

  // Whether these cells have most of the first header's names.
  bool IsHeader(const std::vector<std::string>& cells) const;

 private:
  static constexpr int kSlotBits = 13;

  bool StartsWithName(std::string_view row) const;

  // Up to eight bytes of the first word of the first cell.
  uint64_t StartOf(std::string_view row) const {
    const size_t skipped = row.starts_with('"') ? 1 : 0;
    const simd::Bytes16 bytes(row.data() + skipped);
    const uint32_t stops = (bytes.AtMost('"') | bytes.Equal(delimiter_)).Bits();
    uint64_t word = 0;
    std::memcpy(&word, row.data() + skipped, sizeof word);
    return word &
           simd::FirstBits(8 * std::min<size_t>(std::countr_zero(stops), row.size() - skipped));
  }
  static size_t SlotOf(uint64_t start) { return start * 0x9E37'79B9'7F4A'7C15 >> (64 - kSlotBits); }

  uint8_t delimiter_;
  bool starts_unnamed_;                             // As the index of a data frame is.
  std::vector<std::string> names_;                  // Sorted.
  std::array<bool, 1 << kSlotBits> is_taken_ = {};  // By the start of some name.
};

// Validates and applies a second header in the middle of a file.
class HeaderChanges {
 public:
  explicit HeaderChanges(const FormatOptions& options)
      : is_converted_(!options.row_types.empty() || options.is_inferred),
        is_part_(options.part_length),
        all_columns_(options.all_columns) {}

  // Makes `names` the source's columns.
  Status Apply(std::vector<std::string> names, InputSource& source) const;

 private:
  bool is_converted_;  // Whether the program finds columns by name.
  bool is_part_;
  std::vector<std::string> all_columns_;
};

bool IsNumberOrDate(std::string_view cell);

// Whether some column has a name in `row` and a number or date in `next`, as below a header.
bool HasNameAboveNumber(std::span<const std::string> row, std::span<const std::string> next);

// Whether the first row has values of the same sorts as the next, and so is hardly a header.
bool IsLikeData(std::span<const std::string> first, std::span<const std::string> next);

}  // namespace szl
