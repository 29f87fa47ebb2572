#include "formats/csv/recognize.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string>
#include <vector>

#include "codec/csv_quotes.h"
#include "formats/columns.h"
#include "formats/csv/header.h"
#include "formats/field_names.h"

namespace szl {
namespace {

using TableRow = std::vector<std::string>;

// A quoted cell may go on over several lines. If the last never ends, the sample has cut it short,
// or else its quote is stray. So those lines say nothing either way.
std::vector<TableRow> SplitIntoRows(std::span<const std::string_view> lines, char delimiter) {
  std::vector<TableRow> rows;
  std::string row;
  CsvQuotes quotes(delimiter);
  for (const std::string_view line : lines) {
    if (!quotes.FindEnd(row.append(line) += '\n')) continue;
    row.pop_back();
    rows.push_back(CsvColumnNames(std::exchange(row, {}), delimiter));
    quotes = CsvQuotes(delimiter);
  }
  return rows;
}

// A header's cells are neither sentences nor the stamped messages of a log.
bool IsLineOfText(const TableRow& row) {
  const auto spaces = [](const std::string& cell) { return std::ranges::count(cell, ' '); };
  const std::string& first = row[0];
  return (absl::ascii_isdigit(first[0]) && first.find(':') != std::string::npos &&
          spaces(first) > 2) ||
         std::ranges::any_of(row, [&](const std::string& cell) { return spaces(cell) > 5; });
}

// A first line that keeps coming back is more likely a common message than the header of many
// joined files, each of whose copies would be dropped.
bool StartsWithFrequentLine(std::span<const TableRow> rows) {
  const ptrdiff_t copies = std::ranges::count(rows, rows[0]);
  return copies > 2 && 10 * copies > std::ssize(rows) && !HasNameAboveNumber(rows[0], rows[1]);
}

bool IsColumnName(const std::string& cell) {
  return cell.find_first_of("/[=") == std::string::npos && !IsNumberOrDate(cell);
}

bool IsTable(std::span<const TableRow> rows, char delimiter, bool is_below_titles) {
  if (rows.empty() || rows[0].size() < 2 || (is_below_titles && rows.size() < 2)) return false;
  const bool is_header_evident = rows.size() > 1 && HasNameAboveNumber(rows[0], rows[1]) &&
                                 std::ranges::none_of(rows[0], IsNumberOrDate) &&
                                 !absl::ascii_isdigit(rows[0][0][0]) &&
                                 rows[0].size() == rows[1].size();
  if ((IsLineOfText(rows[0]) && !is_header_evident) || StartsWithFrequentLine(rows)) return false;
  // Many logs have a bar after the name of their source, or a comma in a few neighbouring lines.
  if ((delimiter == '|' || is_below_titles) && rows.size() > 1 && rows[0][0] == rows[1][0])
    return false;
  if (is_below_titles && !std::ranges::all_of(rows[0], IsColumnName)) return false;
  // Some programs end each row but the header with a separator.
  const auto is_as_wide = [&](const TableRow& row) {
    return row.size() == rows[0].size() || (row.size() == rows[0].size() + 1 && row.back().empty());
  };
  return 4 * std::ranges::count_if(rows, is_as_wide) >= 3 * std::ssize(rows) - 2;
}

}  // namespace

std::optional<char> FindTableDelimiter(std::span<const std::string_view> lines) {
  constexpr size_t kMostTitles = 10;
  for (size_t top = 0; top < std::min(kMostTitles, lines.size()); ++top) {
    const char delimiter = GuessCsvDelimiter(lines[top]);
    if (lines[top].find(delimiter) == std::string_view::npos) continue;
    if (IsTable(SplitIntoRows(lines.subspan(top), delimiter), delimiter, top > 0)) return delimiter;
  }
  return std::nullopt;
}

}  // namespace szl
