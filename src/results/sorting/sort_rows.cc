#include "results/sorting/sort_rows.h"

#include <algorithm>

#include "results/sorting/sort_key.h"

namespace szl {
namespace {

// Finds the encoded cells of a key, or of a row's values, only as far as they are asked for.
class CellFinder {
 public:
  CellFinder(const Columns& columns, size_t first_column)
      : reader_(columns), first_(first_column), starts_(columns.all.size() + 1) {}

  void Reset() { found_ = first_; }

  // Empty if `bytes` are damaged.
  std::string_view Find(size_t column, std::string_view bytes) {
    for (; found_ <= column; ++found_) {
      const size_t size = reader_.EncodedSize(found_, bytes.substr(starts_[found_]));
      if (size == 0) return {};
      starts_[found_ + 1] = starts_[found_] + size;
    }
    return {bytes.data() + starts_[column], starts_[column + 1] - starts_[column]};
  }

 private:
  CellReader reader_;
  size_t first_;
  size_t found_ = 0;  // The first column whose end is not known.
  std::vector<size_t> starts_;
};

// Appends the item of each row of a group, unless the sorter is sure not to want it. With
// `limit_by`, the item's key starts with those columns, and its order says how long they are.
class SortItemFormatter {
 public:
  SortItemFormatter(const Columns& columns, const RowOrder& order, KeyOrder keys,
                    const ItemSorter& sorter)
      : order_(order),
        key_count_(columns.key_count),
        needs_tie_break_(keys == KeyOrder::kAny),
        cutoff_(sorter),
        in_key_(columns, 0),
        in_values_(columns, key_count_),
        key_(columns, order.columns) {}

  void operator()(const RowGroup& group, std::string& out) {
    in_key_.Reset();
    for (size_t i = 0; i < group.rows().size(); ++i) {
      const std::string_view values = group.rows()[i];
      if (values.empty() || !MakeSortKey(group, values)) continue;
      row_.clear();
      AppendRecordio(group.key(), row_);
      row_ += values;
      PackedItem{key_.bytes(), group_size_, row_}.AppendTo(out);
    }
  }

  // As an ItemFilter. It works out only the aggregates that decide, which is mostly one.
  bool operator()(MergedItem& item) {
    in_key_.Reset();
    key_.Clear();
    for (size_t place = 0; place < order_.columns.size(); ++place) {
      const size_t column = order_.columns[place].column;
      const std::string_view cell = column < key_count_ ? in_key_.Find(column, item.key())
                                                        : item.AggregateAlone(column - key_count_);
      if (cell.empty()) return true;
      key_.AppendColumn(place, cell);
      if (cutoff_.Excludes(key_)) return false;
    }
    key_.Append(item.key());
    return !cutoff_.Excludes(key_);
  }

 private:
  // False as soon as the row is seen to be too late, which mostly spares reading the group's key.
  bool MakeSortKey(const RowGroup& group, std::string_view values) {
    const auto cell_of = [&](const SortColumn& by) {
      return by.column < key_count_ ? in_key_.Find(by.column, group.key())
                                    : in_values_.Find(by.column, values);
    };
    in_values_.Reset();
    key_.Clear();
    for (const SortColumn& by : order_.limit_by) {
      const std::string_view cell = cell_of(by);
      if (cell.empty()) return group.FailRead();
      key_.Append(cell);
    }
    if (!order_.limit_by.empty()) {
      group_size_.clear();
      SzlEncoder(group_size_).PutUint(key_.bytes().size());
    }
    for (size_t place = 0; place < order_.columns.size(); ++place) {
      const std::string_view cell = cell_of(order_.columns[place]);
      if (cell.empty()) return group.FailRead();
      key_.AppendColumn(place, cell);
      if (cutoff_.Excludes(key_)) return false;
    }
    if (needs_tie_break_) key_.Append(group.key());
    return !cutoff_.Excludes(key_);
  }

  const RowOrder& order_;
  const size_t key_count_;
  const bool needs_tie_break_;
  ItemSorter::Cutoff cutoff_;
  CellFinder in_key_;
  CellFinder in_values_;
  SortKey key_;
  std::string group_size_;
  std::string row_;
};

// Whether the table is a `group` with a column for each aggregate, none of which can fail. One that
// is a duration can overflow, which is an error even in a row that the limit would drop.
bool HasLoneAggregates(const Rows& rows) {
  const GroupWriter* group = GroupWriter::Of(rows.writer());
  return group != nullptr && std::ranges::none_of(group->aggregates(), [](const Aggregate& each) {
           return each.result.kind == SzlType::Kind::kTuple ||
                  each.result.plain().kind == SzlType::Kind::kDuration;
         });
}

Status FeedSorter(const Rows& rows, const RowOrder& order, KeyOrder keys, ItemSorter& sorter,
                  auto add) {
  const auto add_all = [&](std::string_view items) {
    while (const std::optional<PackedItem> item = TakeItem(items)) SZL_RETURN_IF_ERROR(add(*item));
    return Status();
  };
  const SortItemFormatter formatter(rows.columns(), order, keys, sorter);
  const bool filters = keys == KeyOrder::kAny && order.limit != UINT64_MAX &&
                       order.limit_by.empty() && HasLoneAggregates(rows);
  return rows.Format(formatter, add_all, keys, filters ? formatter : ItemFilter());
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
