// Sorting makes a copy of the table with an item for each row. The item's key is the row's sort
// columns, whose encoding already compares as the values do, inverted for descending order. Its
// state is the row's own key, with its size, and then its values. The copy is spilled and merged as
// a collection is, so rows that tie stay in the order in which they came.
//
// With a limit of N, the rows in memory are cut back to the best N from time to time, and a row
// that is no better than the Nth is dropped as it arrives.
#include "results/ranking.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "base/assert.h"
#include "base/suggest.h"
#include "results/storage/packed_items.h"
#include "results/storage/spill.h"

namespace szl {
namespace {

// Appends the item of each row of a group.
class SortItemFormatter {
 public:
  SortItemFormatter(const Columns& columns, std::span<const SortColumn> order)
      : columns_(columns), order_(order), cells_(columns.all.size()) {}

  void operator()(const RowGroup& group, std::string& out) {
    SzlDecoder key(group.key());
    SplitCells(columns_.of_key(), key, cells_);
    for (size_t i = 0; i < group.rows().size(); ++i) {
      const std::string_view values = group.rows()[i];
      if (values.empty()) continue;
      SzlDecoder in(values);
      SplitCells(columns_.of_values(), in, std::span(cells_).subspan(columns_.key_count));
      group.CheckRead(in);

      sort_key_.clear();
      for (const SortColumn& column : order_) AppendToSortKey(column);
      row_.clear();
      AppendRecordio(group.key(), row_);
      row_ += values;
      PackedItem{.key = sort_key_, .state = row_}.AppendTo(out);
    }
  }

 private:
  void AppendToSortKey(const SortColumn& by) {
    const SzlType& type = columns_.all[by.column].type;
    std::string_view cell = cells_[by.column];
    // An absent value comes last in both directions.
    SzlDecoder in(cell);
    if (const std::optional<std::string_view> present = TakeOptional(type, in)) {
      sort_key_ += present->empty() ? '\1' : '\0';
      cell = *present;
    }
    const bool is_float = !cell.empty() && PresentType(type).kind == SzlType::Kind::kFloat;
    // Left as it is, NaN follows every number, whether or not those are inverted.
    const bool inverts = by.is_descending && !(is_float && std::isnan(SzlDecoder(cell).GetFloat()));
    for (const char byte : cell) sort_key_ += inverts ? static_cast<char>(~byte) : byte;
  }

  const Columns& columns_;
  std::span<const SortColumn> order_;
  std::vector<std::string_view> cells_;
  std::string sort_key_;
  std::string row_;
};

// Gathers items into sorted runs, of which only the last stays in memory.
class RowSorter {
 public:
  RowSorter(const std::string& name, uint64_t limit, const ResultOptions& options)
      : limit_(limit), options_(WithDefaults(options)), spill_(options_.temp_dir) {
    auto writer = SzlTabWriter::CreateSzlTabWriter(
        {.kind = "collection", .element = {"", {SzlType::Kind::kBytes}}});
    SZL_ASSERT(writer.ok());
    sorted_ = {.name = name, .writer = *std::move(writer)};
  }

  Status Add(const PackedItem& item) {
    if (worst_wanted_ && item.key >= *worst_wanted_) return {};
    items_.Add(item);
    if (items_.size() >= kFewestToTrim && items_.size() / 2 >= limit_) Trim();
    // The table being read may still hold much of the limit, and buffers grow by doubling.
    if (items_.Memory() <= std::min(options_.memory_limit / 8, kLargestRun)) return {};
    const ResultTable part{sorted_.name, sorted_.writer, {TakeRun()}};
    SZL_ASSIGN_OR_RETURN(sorted_.runs.emplace_back(), spill_.Spill(part, /*threads=*/1));
    return {};
  }

  Result<ResultTable> Finish() && {
    if (items_.size() > 0) sorted_.runs.push_back(TakeRun());
    SZL_RETURN_IF_ERROR(LimitFanIn({&sorted_, 1}, options_));
    return std::move(sorted_);
  }

 private:
  static constexpr size_t kFewestToTrim = 1024;
  static constexpr size_t kLargestRun = 256 << 20;

  // Sorts the items, and keeps as many as the limit allows.
  void Trim() {
    items_.Sort();
    if (items_.size() <= limit_) return;
    PackedItems best;
    for (size_t i = 0; i < limit_; ++i) best.Add(items_[i]);
    worst_wanted_ = best.key(limit_ - 1);
    items_ = std::move(best);
  }

  std::shared_ptr<const Run> TakeRun() {
    Trim();
    const auto items = std::make_shared<PackedItems>(std::exchange(items_, {}));
    return MemoryRun(items, items->Memory(), *sorted_.writer);
  }

  const uint64_t limit_;  // At least 1.
  const ResultOptions options_;
  SpillFile spill_;
  ResultTable sorted_;
  PackedItems items_;
  std::optional<std::string> worst_wanted_;  // `limit_` earlier items have this key or a less.
};

std::string_view WithoutDirection(std::string_view name) {
  return name.substr(name.starts_with('-') || name.starts_with('+') ? 1 : 0);
}

}  // namespace

Result<Rows> Rows::Ranked(std::span<const SortColumn> columns, std::optional<uint64_t> limit,
                          const ResultOptions& options) const {
  Rows ranked = *this;
  if (limit) ranked.limit_ = std::min(*limit, limit_.value_or(UINT64_MAX));
  if (columns.empty() || ranked.limit_ == 0) return ranked;

  RowSorter sorter(name(), ranked.limit_.value_or(UINT64_MAX), options);
  SZL_RETURN_IF_ERROR(Format(SortItemFormatter(columns_, columns), [&](std::string_view items) {
    while (const std::optional<PackedItem> item = TakeItem(items)) {
      SZL_RETURN_IF_ERROR(sorter.Add(*item));
    }
    return Status();
  }));
  SZL_ASSIGN_OR_RETURN(ranked.source_, std::move(sorter).Finish());
  ranked.first_sort_column_ = columns[0].column;
  return ranked;
}

std::vector<SortColumn> FindSortColumns(std::span<const std::string> names,
                                        const Columns& columns) {
  std::vector<SortColumn> found;
  for (const std::string& name : names) {
    const auto column = std::ranges::find(columns.all, WithoutDirection(name), &SzlColumn::name);
    if (column == columns.all.end()) continue;
    found.push_back({static_cast<size_t>(column - columns.all.begin()), name.starts_with('-')});
  }
  return found;
}

Status CheckSortColumns(std::span<const std::string> names, std::span<const Columns> tables) {
  std::vector<std::string_view> known;
  for (const Columns& columns : tables) {
    for (const SzlColumn& column : columns.all) {
      if (std::ranges::count(known, column.name) == 0) known.emplace_back(column.name);
    }
  }
  for (const std::string& given : names) {
    const std::string_view name = WithoutDirection(given);
    if (std::ranges::count(known, name) != 0) continue;
    if (known.empty()) return Error("there is no table to sort by `{}`", name);
    if (const auto nearest = NearestName(name, known)) {
      return Error("there is no column `{}` to sort by; did you mean `{}`?", name, *nearest);
    }
    return Error("there is no column `{}` to sort by; the columns are {}", name,
                 fmt::join(known, ", "));
  }
  return {};
}

}  // namespace szl
