#include "formats/csv/extra_rows.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "codec/placeholders.h"
#include "formats/columns.h"
#include "formats/field_names.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

bool HasNoValue(std::string_view cell) { return cell.empty() || IsPlaceholder(cell); }

bool IsBracketed(std::string_view cell) {
  return (cell.starts_with('(') && cell.ends_with(')')) ||
         (cell.starts_with('[') && cell.ends_with(']'));
}

bool IsTotalLabel(std::string label) {
  static constexpr std::string_view kLabels[] = {
      "total",  "totals", "grand total", "sum",  "summe", "gesamt", "totale",
      "totaal", "Итого",  "合计",        "总计", "合計",  "합계"};
  if (label.ends_with(':')) label.pop_back();
  return std::ranges::count(kLabels, absl::AsciiStrToLower(label)) != 0;
}

// psql's "(12 rows)".
bool IsCountOfRows(std::string_view line) {
  if (!line.starts_with('(')) return false;
  const std::string_view after =
      line.substr(std::min(line.find_first_not_of("0123456789", 1), line.size()));
  return after == " rows)" || after == " row)";
}

// A number, perhaps with a currency or percent sign.
bool IsAmount(std::string_view cell) {
  return std::ranges::any_of(cell, absl::ascii_isdigit) &&
         std::ranges::none_of(cell, absl::ascii_isalpha);
}

}  // namespace

// A row of units has words only in columns that are otherwise numeric. A single word counts only if
// it is short or bracketed, since it may be a dirty value.
Status CheckHasNoUnitsRow(std::span<const std::string> rows, char delimiter) {
  constexpr size_t kLongestLoneUnit = 3;
  if (rows.size() < 3) return {};
  const std::vector<std::string> first = CsvColumnNames(rows[0], delimiter);
  if (first.size() < 2 || std::ranges::any_of(first, IsNumberOrDate)) return {};
  std::vector<size_t> numbers(first.size());
  std::vector<size_t> words(first.size());
  for (const std::string& row : rows.subspan(1)) {
    const std::vector<std::string> cells = CsvColumnNames(row, delimiter);
    for (size_t i = 0; i < std::min(first.size(), cells.size()); ++i) {
      if (!HasNoValue(cells[i])) ++(IsAmount(cells[i]) ? numbers : words)[i];
    }
  }
  std::vector<std::string_view> units;
  for (size_t i = 0; i < first.size(); ++i) {
    if (HasNoValue(first[i]) || (words[i] != 0 && IsBracketed(first[i]))) continue;
    if (words[i] != 0 || numbers[i] == 0 || IsAmount(first[i])) return {};
    units.emplace_back(first[i]);
  }
  if (units.empty() ||
      (units.size() == 1 && !IsBracketed(units[0]) && CountCharacters(units[0]) > kLongestLoneUnit))
    return {};
  return Error(
      "the row below the header looks like units: {}; give --begin_record=1 to pass over it, or "
      "--format={} if it is data",
      ListColumns(first), delimiter == '\t' ? "tsv" : "csv");
}

Status CheckHasNoTotalRow(std::string_view tail, char delimiter, const FormatOptions& options) {
  const size_t last = tail.find_last_not_of(std::string(" \r\n") + delimiter);
  const size_t line_end = last == std::string_view::npos ? last : tail.rfind('\n', last);
  if (line_end == std::string_view::npos) return {};
  const std::string_view row = tail.substr(line_end + 1, last - line_end);
  if (IsCountOfRows(row) && !LineFilter{options.comment}.IsComment(row))
    return Error("the last line is a count of the rows; give --comment='{}' to pass over it", row);
  std::vector<std::string> cells = CsvColumnNames(row, delimiter);
  std::erase_if(cells, HasNoValue);
  if (cells.size() < 2 || !IsTotalLabel(cells[0]) ||
      !std::ranges::all_of(std::span(cells).subspan(1), IsAmount) ||
      LineFilter{options.comment}.IsComment(row))
    return {};
  return Error(
      "the last row looks like the total of the others; give --comment={}'{}' to pass over it, or "
      "--format={} if it is data",
      delimiter == '\t' ? "$" : "", row.substr(0, row.find(cells[0]) + cells[0].size() + 1),
      delimiter == '\t' ? "tsv" : "csv");
}

}  // namespace szl
