// What the formats share whose rows are cells between separators, named by a header.
#pragma once

#include <string>
#include <string_view>
#include <vector>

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

// A parser that takes its names from the source of each record.
class HeaderParser : public RecordParser {
 public:
  bool IsList(size_t piece) const override { return piece == all_cells_; }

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

// Tells a header among rows, where files have been joined.
class HeaderTest {
 public:
  explicit HeaderTest(std::vector<std::string> names);

  // A quick test, which nearly all rows of data fail.
  bool MayBeHeader(std::string_view row) const {
    if (row.starts_with('"')) row.remove_prefix(1);
    return row.size() >= 2 &&
           starts_[static_cast<uint8_t>(row[0]) << 8 | static_cast<uint8_t>(row[1])];
  }

  // Whether these cells have most of the first header's names.
  bool IsHeader(const std::vector<std::string>& cells) const;

 private:
  std::vector<std::string> names_;  // Sorted.
  std::vector<bool> starts_ = std::vector<bool>(1 << 16);
};

// What a later header in a file may do.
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
