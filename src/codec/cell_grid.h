// Finds the rows and cells of a stretch of text in one vector pass, with no branch for each cell.
//
// It handles *regular* rows, in which each quote is the first or last byte of a cell, or one of a
// pair inside it. A byte is then in quotes if an odd number of them precede it, and that takes one
// instruction for 64 bytes. The pass stops before the first row that is not regular, which is left
// to a parser.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "simd/dispatch.h"

namespace szl {

struct CellSyntax {
  enum class Quotes : uint8_t {
    kText,
    kEnclose,
    kUnknown,  // A row is not regular if a cell starts with one.
  };

  char delimiter = ',';
  Quotes quotes = Quotes::kEnclose;
  // A row is not regular if this precedes a delimiter or line end.
  std::optional<char> escape;
  // Nor is it if it has this at all.
  std::optional<char> foreign;
};

// Offsets into the text of one pass have 16 bits, so that the lists stay in the first cache.
inline constexpr size_t kLongestPass = UINT16_MAX + 1 - 2 * simd::kChunkSize;

// Lists the LFs of the leading rows of padded `text`, as long as each is one line and its quotes
// can be counted. It leaves the last kChunkSize entries of `room` for its own use.
std::span<const uint16_t> FindRegularLines(std::string_view text, const CellSyntax& syntax,
                                           std::span<uint16_t> room,
                                           simd::Level level = simd::kLevel);

class CellGrid {
 public:
  static constexpr size_t kMostRows = 128;

  struct Row {
    uint16_t begin;
    uint16_t end;         // Before its LF or CR LF.
    uint16_t first_cell;  // Cells are numbered through all the rows.
    uint16_t cells;
  };

  // A view that a loop can keep in registers.
  struct Cells {
    // As it is written, with any quotes.
    std::string_view At(Row row, size_t column) const {
      const uint16_t* const start = starts + row.first_cell + column;
      return {text + start[0], text + std::min<size_t>(start[1] - 1, row.end)};
    }

    const char* text;
    const uint16_t* starts;
  };

  // Splits up to `most_rows` leading rows of padded `text`. Each ends with an LF.
  void Split(std::string_view text, const CellSyntax& syntax, size_t most_rows,
             simd::Level level = simd::kLevel);

  std::span<const Row> rows() const { return {rows_.data(), row_count_}; }
  Cells cells() const { return {text_, starts_.data()}; }

  // If not, no cell is in quotes.
  bool has_quotes() const { return has_quotes_; }
  // If not, no cell has a doubled quote or the syntax's escape.
  bool has_escapes() const { return has_escapes_; }

 private:
  const char* text_ = nullptr;
  std::vector<uint16_t> starts_;  // Of each cell, and of the one after the last.
  std::array<Row, kMostRows> rows_ = {};
  size_t row_count_ = 0;
  bool has_quotes_ = false;
  bool has_escapes_ = false;
};

// For a cell of a regular row in a syntax whose quotes enclose. It does not branch.
inline std::string_view WithoutEnclosingQuotes(std::string_view cell) {
  // An empty cell is followed by its separator.
  const size_t quotes = *cell.data() == '"' ? 1 : 0;
  return {cell.data() + quotes, cell.size() - 2 * quotes};
}

}  // namespace szl
