#include "formats/columns.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "codec/placeholders.h"
#include "formats/csv/header.h"
#include "formats/field_names.h"
#include "runtime/fatal.h"

namespace szl {
namespace {

// Whether a first row's cell is a value of the same sort as the one below it, and so is no name.
bool IsValueLike(std::string cell, std::string below) {
  // A year may be a name.
  if (IsNumberOrDate(cell)) return cell.size() != 4 || cell < "1900" || cell >= "2100";
  if (cell.find('@', 1) != std::string::npos && below.find('@', 1) != std::string::npos)
    return true;
  // "job 1 done" is like "job 2 done", but the name "host" is not like "host1".
  if (std::erase_if(cell, absl::ascii_isdigit) != 0) std::erase_if(below, absl::ascii_isdigit);
  return cell == below && cell.size() > 1;
}

// Plain lines have no header, so a tuple's fields take the cells in order. If the first line names
// those fields in a different order, that is surely a mistake.
void CheckHeaderIsNotIgnored(const Type& tuple, const InputSource& source) {
  const std::string& line = source.dialect.first_line;
  const ColumnMatch match = MatchColumns(tuple, CsvColumnNames(line, GuessCsvDelimiter(line)));
  for (size_t i = 0; match.found == tuple.fields.size() && i < match.found; ++i) {
    if (match.columns[i] == i) continue;
    throw FatalError{fmt::format(
        "the first line of {} is a header that has {} in another place than the tuple does; give "
        "--csv or --format=tsv to find columns by name",
        source.name, NameOfField(tuple, i))};
  }
}

}  // namespace

void HeaderParser::TakeNames(const InputSource* source) {
  all_cells_.reset();
  if (source != nullptr && !source->columns.empty())
    return SetNames(named_, DistinctColumnNames(source->columns));
  if (tuple_ == nullptr) return SetNames(Fields::kUnnamed, {});
  if (source != nullptr) CheckHeaderIsNotIgnored(*tuple_, *source);
  size_t count = tuple_->fields.size();
  bool wants_all = false;
  for (const Field& field : tuple_->fields) {
    if (!field.type->is_optional()) continue;
    count = std::max(count, PositionNamed(SourceName(field)).value_or(0) + 1);
    wants_all |= SourceName(field) == kAllPositions;
  }
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(PositionalName(names.size()));
  if (wants_all) {
    all_cells_ = names.size();
    names.emplace_back(kAllPositions);
  }
  SetNames(Fields::kUnnamed, std::move(names));
}

std::vector<bool> HeaderParser::WantedPieces() const {
  std::vector<bool> wanted(pieces_.size(), tuple_ == nullptr);
  if (tuple_ == nullptr) return wanted;
  for (const size_t piece :
       has_header() ? MatchColumns(*tuple_, names()).columns : PlacesOfFields(*tuple_, names())) {
    if (piece < wanted.size()) wanted[piece] = true;
  }
  return wanted;
}

// A short row is an error, since we cannot tell which cell is missing, and the others may have
// shifted.
bool HeaderParser::EndUnevenRow(Context& context, std::string_view row, size_t cells,
                                size_t needed) {
  if (cells < pieces_.size())
    std::ranges::fill(std::span(pieces_).subspan(cells), std::string_view());
  if (all_cells_) pieces_[*all_cells_] = row;
  if (!has_header() || cells >= needed) return true;
  return context.Undefined("the row has cells for only {0} of the header's {1} columns",
                           static_cast<int64_t>(cells), static_cast<int64_t>(needed));
}

bool IsNumberOrDate(std::string_view cell) {
  return cell.find_first_of("0123456789") != std::string_view::npos &&
         cell.find_first_not_of("0123456789+-.,:/ TZ") == std::string_view::npos;
}

// Numeric names are ignored, since they could equally be data.
HeaderTest::HeaderTest(std::vector<std::string> names, char delimiter)
    : delimiter_(delimiter),
      starts_unnamed_(!names.empty() && names[0].empty()),
      names_(std::move(names)) {
  std::erase_if(names_,
                [](const std::string& name) { return name.empty() || IsNumberOrDate(name); });
  std::ranges::sort(names_);
  names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
  for (const std::string& name : names_)
    is_taken_[SlotOf(StartOf(name + std::string(kTextPadding, '\0')))] = true;
  is_taken_[SlotOf(0)] = true;  // For a cell that starts with space.
}

bool HeaderTest::StartsWithName(std::string_view row) const {
  const CsvCell first = CsvCursor(row, static_cast<char>(delimiter_)).Next();
  if (first.Text().empty()) return starts_unnamed_;
  return first.doubled_quotes != 0 || std::ranges::binary_search(names_, first.Text());
}

bool HeaderTest::IsHeader(const std::vector<std::string>& cells) const {
  std::vector<std::string_view> sorted(cells.begin(), cells.end());
  std::ranges::sort(sorted);
  const size_t found = std::ranges::count_if(
      names_, [&](std::string_view name) { return std::ranges::binary_search(sorted, name); });
  return found >= 2 && 2 * found > names_.size() &&
         2 * found >= cells.size() - std::ranges::count(cells, "");
}

Status HeaderChanges::Apply(std::vector<std::string> names, InputSource& source) const {
  if (is_converted_ && is_part_ && names != source.columns) {
    return Error(
        "a second header has other columns, so the file cannot be split among tasks; give a "
        "--split_size that holds all of it");
  }
  // A row of data may have some of the names as values, but hardly all.
  const std::set<std::string_view> later(names.begin(), names.end());
  const auto is_kept = [&](const std::string& name) { return later.contains(name); };
  if (is_converted_ && !std::ranges::all_of(source.columns, is_kept)) {
    return Error(
        "this row may be a second header, as joined files have, but it lacks some of the first "
        "one's columns; give the files separately, or --force_header if it is data");
  }
  if (!is_converted_ && names != source.columns) {
    return Error(
        "this is a second header with other columns, as joined files have; convert the rows to a "
        "tuple, which follows the header, or give the files separately");
  }
  for (const std::string& name : DistinctColumnNames(names)) {
    if (all_columns_.empty() || name.empty() || std::ranges::count(all_columns_, name) != 0)
      continue;
    return Error(
        "this second header, as joined files have, adds the column {}, which the query would miss; "
        "give the files separately",
        ListColumns({&name, 1}));
  }
  source.columns = std::move(names);
  return {};
}

bool HasNameAboveNumber(std::span<const std::string> row, std::span<const std::string> next) {
  for (size_t i = 0; i < std::min(row.size(), next.size()); ++i) {
    if (!row[i].empty() && !IsNumberOrDate(row[i]) && IsNumberOrDate(next[i])) return true;
  }
  return false;
}

bool IsLikeData(std::span<const std::string> first, std::span<const std::string> next) {
  bool has_value = false;
  for (size_t i = 0; i < std::min(first.size(), next.size()); ++i) {
    if (IsPlaceholder(first[i]) || IsPlaceholder(next[i])) continue;
    if (IsNumberOrDate(first[i]) != IsNumberOrDate(next[i])) return false;
    has_value |= IsValueLike(first[i], next[i]);
  }
  return has_value;
}

}  // namespace szl
