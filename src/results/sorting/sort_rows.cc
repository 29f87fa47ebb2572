#include "results/sorting/sort_rows.h"

#include <algorithm>
#include <utility>

#include "results/sorting/sort_key.h"

namespace szl {
namespace {

// Appends the item of each row of a group, unless the sorter is sure not to want it. With
// `limit_by`, the item's key starts with those columns, and its order says how long they are.
class SortItemFormatter {
 public:
  SortItemFormatter(const Columns& columns, const RowOrder& order, KeyOrder keys,
                    const ItemSorter& sorter)
      : columns_(columns),
        order_(order),
        needs_tie_break_(keys == KeyOrder::kAny),
        cutoff_(sorter),
        cells_(columns.all.size()) {
    for (const std::vector<SortColumn>* used : {&order.columns, &order.limit_by}) {
      for (const SortColumn& by : *used) {
        size_t& end = by.column < columns.key_count ? key_end_ : values_end_;
        end = std::max(end, by.column + 1);
      }
    }
  }

  void operator()(const RowGroup& group, std::string& out) {
    has_split_key_ = false;
    for (size_t i = 0; i < group.rows().size(); ++i) {
      const std::string_view values = group.rows()[i];
      if (values.empty()) continue;
      Split(group, values, columns_.key_count, values_end_);
      if (!MakeSortKey(group)) continue;
      row_.clear();
      AppendRecordio(group.key(), row_);
      row_ += values;
      PackedItem{key_, group_size_, row_}.AppendTo(out);
    }
  }

 private:
  // False as soon as the row is seen to be too late, which mostly spares reading the group's key.
  bool MakeSortKey(const RowGroup& group) {
    key_.clear();
    for (const SortColumn& by : order_.limit_by) key_ += Cell(group, by.column);
    group_size_.clear();
    if (!key_.empty()) SzlEncoder(group_size_).PutUint(key_.size());
    for (const auto [column, is_descending] : order_.columns) {
      AppendSortKey(columns_.all[column].type, Cell(group, column), is_descending, key_);
      if (cutoff_.Excludes(key_)) return false;
    }
    if (needs_tie_break_) key_ += group.key();
    return !cutoff_.Excludes(key_);
  }

  std::string_view Cell(const RowGroup& group, size_t column) {
    if (column < columns_.key_count && !std::exchange(has_split_key_, true))
      Split(group, group.key(), 0, key_end_);
    return cells_[column];
  }

  void Split(const RowGroup& group, std::string_view bytes, size_t begin, size_t end) {
    SzlDecoder in(bytes);
    for (size_t i = begin; i < end; ++i) cells_[i] = in.GetEncoded(columns_.all[i].type);
    if (!in.ok()) group.CheckRead(in);
  }

  const Columns& columns_;
  const RowOrder& order_;
  const bool needs_tie_break_;
  ItemSorter::Cutoff cutoff_;
  // No column from these on is needed.
  size_t key_end_ = 0;
  size_t values_end_ = 0;

  std::vector<std::string_view> cells_;
  bool has_split_key_ = false;
  std::string key_;
  std::string group_size_;
  std::string row_;
};

Status FeedSorter(const Rows& rows, const RowOrder& order, KeyOrder keys, ItemSorter& sorter,
                  auto add) {
  const auto add_all = [&](std::string_view items) {
    while (const std::optional<PackedItem> item = TakeItem(items)) SZL_RETURN_IF_ERROR(add(*item));
    return Status();
  };
  return rows.Format(SortItemFormatter(rows.columns(), order, keys, sorter), add_all, keys);
}

// A first sort brings each group's rows together, best first, and a second puts those that are kept
// in their final order. An item's order holds the size of its group's columns, and its row's place.
Result<SortedCopy> SortWithGroupLimit(const Rows& rows, const RowOrder& order, KeyOrder keys,
                                      const ResultOptions& options) {
  ItemSorter by_group(rows.name(), order.limit, options);
  uint64_t place = 0;
  std::string size_and_place;
  SZL_RETURN_IF_ERROR(FeedSorter(rows, order, keys, by_group, [&](PackedItem item) {
    size_and_place = item.order;
    SzlEncoder(size_and_place).PutUint(place++);
    item.order = size_and_place;
    return by_group.Add(item);
  }));
  SZL_ASSIGN_OR_RETURN(const SortedCopy grouped, std::move(by_group).Finish());

  ItemSorter sorter(rows.name(), UINT64_MAX, options);
  std::string group;
  uint64_t taken = 0;
  std::string key;
  SZL_RETURN_IF_ERROR(ForEachItem(grouped.table, [&](MergedItem& item) {
    SzlDecoder in(item.Order());
    const std::string_view next_group = item.key().substr(0, in.GetUint());
    if (next_group != group) {
      group = next_group;
      taken = 0;
    }
    if (++taken > order.limit) return Status();
    key.assign(item.key().substr(group.size())).append(in.rest());
    return sorter.Add({.key = key, .state = item.State()});
  }));
  return std::move(sorter).Finish();
}

}  // namespace

Result<SortedCopy> SortRows(const Rows& rows, const RowOrder& order, KeyOrder keys,
                            const ResultOptions& options) {
  if (!order.limit_by.empty()) return SortWithGroupLimit(rows, order, keys, options);
  ItemSorter sorter(rows.name(), order.limit, options);
  SZL_RETURN_IF_ERROR(FeedSorter(rows, order, keys, sorter,
                                 [&](const PackedItem& item) { return sorter.Add(item); }));
  return std::move(sorter).Finish();
}

}  // namespace szl
