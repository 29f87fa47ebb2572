// What a quote means in CSV. This is the one definition, for finding rows and cells alike.
// cell_grid.h has a quicker way for the rows in which quotes can simply be counted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace szl {

constexpr bool IsCsvSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Follows the quotes of one row or cell. A quote opens a cell if only space comes before it in that
// cell. Counting quotes is therefore not enough: in `5" disk` one is just text.
class CsvQuotes {
 public:
  enum class Role : uint8_t {
    kText,
    kOpens,
    kCloses,
    kReopens,  // It follows the one that closed, so the two stand for one quote in the cell.
  };

  explicit CsvQuotes(char delimiter) : delimiter_(delimiter) {}

  bool is_open() const { return is_open_; }

  // Takes the quote at row[at]. Call it for each, in order.
  Role Pass(const char* row, size_t at) {
    if (is_open_) {
      is_open_ = false;
      after_closing_ = at + 1;
      return Role::kCloses;
    }
    if (at != after_closing_ && !StartsCell(row, at)) return Role::kText;
    is_open_ = true;
    return at == after_closing_ ? Role::kReopens : Role::kOpens;
  }

  // The size of `row` with its LF, if it is all there. If not, call again when it has grown.
  std::optional<size_t> FindEnd(std::string_view row) {
    for (; scanned_ < row.size(); ++scanned_) {
      if (row[scanned_] == '"') Pass(row.data(), scanned_);
      if (row[scanned_] == '\n' && !is_open_) return scanned_ + 1;
    }
    return std::nullopt;
  }

 private:
  bool StartsCell(const char* row, size_t at) const {
    while (at != 0 && row[at - 1] != delimiter_ && IsCsvSpace(row[at - 1])) --at;
    return at == 0 || row[at - 1] == delimiter_;
  }

  char delimiter_;
  bool is_open_ = false;
  size_t after_closing_ = SIZE_MAX;
  size_t scanned_ = 0;
};

// Whether a row has only separators, spaces and empty quotes, as a spreadsheet saves an empty one.
inline bool IsBlankCsvRow(std::string_view row, char delimiter) {
  for (size_t i = 0; i < row.size(); ++i) {
    if (row[i] == delimiter || IsCsvSpace(row[i])) continue;
    if (!row.substr(i).starts_with("\"\"") || row.substr(i + 2).starts_with('"')) return false;
    ++i;
  }
  return true;
}

}  // namespace szl
