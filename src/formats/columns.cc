#include "formats/columns.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

namespace szl {
namespace {

// Whether a first row's cell is a value of the same sort as the one below it, and so is no name.
bool IsValueLike(std::string cell, std::string below) {
  if (IsNumberOrDate(cell)) return cell.size() != 4 || cell < "1900" || cell >= "2100";  // No year.
  if (cell.find('@', 1) != std::string::npos && below.find('@', 1) != std::string::npos)
    return true;
  // "job 1 done" is like "job 2 done", but the name "host" is not like "host1".
  if (std::erase_if(cell, absl::ascii_isdigit) != 0) std::erase_if(below, absl::ascii_isdigit);
  return cell == below && cell.size() > 1;
}

}  // namespace

void HeaderParser::NoteShortRow(Context& context, const InputSource& source) {
  if (std::exchange(noted_source_id_, source.id) == source.id) return;
  context.notices.Raise(
      "short row",
      fmt::format("some rows of {} have fewer cells than its header; if one is missing "
                  "from the middle of a row, the later ones are read in the wrong columns",
                  source.name));
}

bool IsNumberOrDate(std::string_view cell) {
  return cell.find_first_of("0123456789") != std::string_view::npos &&
         cell.find_first_not_of("0123456789+-.,:/ TZ") == std::string_view::npos;
}

// Names that are numbers could as well be data.
HeaderTest::HeaderTest(std::vector<std::string> names) : names_(std::move(names)) {
  std::erase_if(names_,
                [](const std::string& name) { return name.empty() || IsNumberOrDate(name); });
  std::ranges::sort(names_);
  names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
  for (const std::string& name : names_) {
    const size_t first = static_cast<uint8_t>(name[0]) << 8;
    for (const char second : name.size() > 1 ? name.substr(1, 1) : ",;|\t\" ")
      starts_[first | static_cast<uint8_t>(second)] = true;
  }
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
  if (is_converted_ ? !std::ranges::all_of(source.columns, is_kept) : names != source.columns) {
    source.warning = fmt::format(
        "{} has a second header with other columns, as joined files do; {}", source.name,
        is_converted_ ? "if that row is data, give --noheader, which takes every row for data and "
                        "names the columns by their places"
                      : "convert its rows to a tuple, which follows the header, or give the files "
                        "separately");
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

void WarnIfHeaderIsData(const std::vector<std::string>& next_row, InputSource& source) {
  const std::vector<std::string>& header = source.columns;
  bool has_value = false;
  for (size_t i = 0; i < std::min(header.size(), next_row.size()); ++i) {
    if (header[i].empty() || next_row[i].empty()) continue;
    if (IsNumberOrDate(header[i]) != IsNumberOrDate(next_row[i])) return;
    has_value |= IsValueLike(header[i], next_row[i]);
  }
  if (!has_value) return;
  source.header_looks_like_data = true;
  source.warning = fmt::format(
      "the first row of {} was taken as its header, but looks like data; if it is, give --noheader",
      source.name);
}

}  // namespace szl
