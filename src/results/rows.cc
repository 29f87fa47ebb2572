#include "results/rows.h"

#include <utility>

#include "results/pattern_keys.h"
#include "results/ranking.h"
#include "results/sorting/sort_rows.h"
#include "results/storage/packed_items.h"
#include "tables/kinds/rows.h"

namespace szl {

bool RowGroup::FailRead() const {
  SzlDecoder failed("");
  failed.Fail();
  CheckRead(failed);
  return false;
}

Rows::Rows(ResultTable table, int threads, UnsetFields unset)
    : source_(std::move(table)), view_(source_.writer, unset), threads_(threads) {}

Result<Rows> Rows::Ranked(const ResultTable& table, const SzlRanking& ranking, UnsetFields unset,
                          const ResultOptions& options) {
  SZL_ASSIGN_OR_RETURN(ResultTable shown, WithTemplates(table, options));
  Rows rows(std::move(shown), options.threads, unset);
  SZL_RETURN_IF_ERROR(rows.Rank(table.writer->type().ranking, options));
  SZL_RETURN_IF_ERROR(rows.Rank(ranking, options));
  return rows;
}

Status Rows::Rank(const SzlRanking& ranking, const ResultOptions& options) {
  const RowOrder order = {.columns = FindSortColumns(ranking.sort, columns()),
                          .limit = ranking.limit.value_or(UINT64_MAX),
                          .limit_by = FindSortColumns(ranking.limit_by, columns())};
  is_limited_ |= ranking.limit.has_value();
  // To pick the first few keys is quicker than to sort them all. If a later row is wrong, as when a
  // total overflows, the attempt fails. The usual way then finds the first such row, or needs none.
  constexpr uint64_t kMostPickedKeys = 10'000;
  const bool reorders = order.limit != 0 && !(order.columns.empty() && order.limit_by.empty());
  const bool picks = is_unsorted() && (reorders || order.limit - 1 < kMostPickedKeys);
  if (!picks || !ReplaceByCopy(order, KeyOrder::kAny, options).ok()) {
    if (reorders) {
      SZL_RETURN_IF_ERROR(ReplaceByCopy(order, KeyOrder::kAscending, options));
    } else if (ranking.limit) {
      limit_ = std::min(order.limit, limit_.value_or(UINT64_MAX));
    }
  }
  is_sorted_ |= reorders;
  if (reorders && !order.columns.empty()) first_sort_column_ = order.columns[0].column;
  return {};
}

Status Rows::ReplaceByCopy(const RowOrder& order, KeyOrder keys, const ResultOptions& options) {
  SZL_ASSIGN_OR_RETURN(SortedCopy copy, SortRows(*this, order, keys, options));
  source_ = std::move(copy.table);
  limit_ = copy.has_excess ? std::optional(order.limit) : std::nullopt;
  is_copy_ = true;
  return {};
}

bool Rows::has_whole_slices() const {
  return !limit_ && (has_one_group_per_key() || IsRowsTable(writer().type()));
}

Status Rows::Format(const GroupFormatter& format, const ByteWriter& write, KeyOrder order,
                    const ItemFilter& filter) const {
  if (limit_) return FormatSerially(format, write);
  const auto format_item = [this, format, filter, scratch = SzlResults()](
                               MergedItem& item, std::string& out) mutable {
    if (!filter || filter(item)) format(GroupOf(item, scratch), out);
  };
  return FormatItems(source_, threads_, format_item, write, order);
}

Status Rows::FormatSerially(const GroupFormatter& format, const ByteWriter& write) const {
  constexpr size_t kWriteSize = 256 << 10;
  GroupCursor groups(*this);
  std::string text;
  while (const std::optional<RowGroup> group = groups.Next()) {
    format(*group, text);
    if (text.size() < kWriteSize) continue;
    SZL_RETURN_IF_ERROR(groups.status());
    SZL_RETURN_IF_ERROR(write(text));
    text.clear();
  }
  SZL_RETURN_IF_ERROR(groups.status());
  return text.empty() ? Status() : write(text);
}

GroupFormatter Rows::ByRow(RowFormatter format) const {
  return [format = std::move(format), reader = CellReader(columns())](const RowGroup& group,
                                                                      std::string& out) mutable {
    group.ReadKey(reader);
    for (size_t i = 0; i < group.rows().size(); ++i) {
      if (group.ReadRow(i, reader)) format(reader.cells(), out);
    }
  };
}

// Only a failed write stops a pass, so the row that is to stop it gives something to write.
Status Rows::ForEachRow(const std::function<bool(Cells row)>& visit) const {
  bool is_stopped = false;
  const auto format = [&](Cells row, std::string& out) {
    if (out.empty() && !visit(row)) out += '.';
  };
  const Status status = Format(ByRow(format), [&](std::string_view /*text*/) {
    is_stopped = true;
    return Error("stopped");
  });
  return is_stopped ? Status() : status;
}

Result<uint64_t> Rows::Count() const {
  GroupCursor groups(*this);
  uint64_t count = 0;
  while (const std::optional<RowGroup> group = groups.Next()) {
    for (size_t i = 0; i < group->rows().size(); ++i) count += group->rows()[i].empty() ? 0 : 1;
  }
  SZL_RETURN_IF_ERROR(groups.status());
  return count;
}

RowGroup Rows::GroupOf(MergedItem& item, SzlResults& scratch) const {
  if (is_as_stored()) return {item.Rows(), item};
  scratch.Clear();
  if (!is_copy_) {
    const SzlResults& stored = item.Rows();
    std::string seen;
    for (size_t i = 0; i < stored.size(); ++i, seen.clear()) {
      SzlDecoder in(stored[i]);
      view_.Convert(in, seen);
      scratch.AddRow().PutEncoded(seen);
    }
    return {item.key(), scratch, item};
  }
  std::string_view row = item.State();
  const std::string_view key = TakeSized(row).value_or("");
  scratch.AddRow().PutEncoded(row);
  return {key, scratch, item};
}

GroupCursor::GroupCursor(const Rows& rows)
    : rows_(rows),
      slicer_(std::in_place, rows.source_),
      item_(rows.source_),
      rows_left_(rows.limit_.value_or(UINT64_MAX)) {}

GroupCursor::GroupCursor(const Rows& rows, Slice slice)
    : rows_(rows), slice_(std::move(slice)), item_(rows.source_), rows_left_(UINT64_MAX) {
  item_.Start(slice_);
}

std::optional<RowGroup> GroupCursor::NextOther() {
  while (rows_left_ > 0 && NextItem()) {
    const RowGroup group = rows_.GroupOf(item_, sorted_row_);
    if (!item_.status().ok()) break;
    if (!rows_.limit_) return group;

    kept_rows_.Clear();
    for (size_t i = 0; i < group.rows().size() && rows_left_ > 0; ++i) {
      if (group.rows()[i].empty()) continue;
      kept_rows_.AddRow().PutEncoded(group.rows()[i]);
      --rows_left_;
    }
    if (kept_rows_.size() > 0) return RowGroup(group.key(), kept_rows_, item_);
  }
  return std::nullopt;
}

bool GroupCursor::NextItem() {
  while (!item_.Next()) {
    if (!item_.status().ok() || !status_.ok() || !slicer_ || slicer_->done()) return false;
    Result<Slice> next = slicer_->Next();
    status_ = next.status();
    if (!next.ok()) return false;
    slice_ = *std::move(next);
    item_.Start(slice_);
  }
  return true;
}

Status GroupCursor::status() const {
  if (item_.status().ok()) return status_;
  return Error("table `{}`: {}", rows_.name(), item_.status().message());
}

RowCursor::RowCursor(const Rows& rows)
    : columns_(rows.columns()), groups_(rows), reader_(columns_) {}

bool RowCursor::Next() {
  while (true) {
    if (!group_ || next_row_ == group_->rows().size()) {
      group_ = groups_.Next();
      if (!group_) return false;
      next_row_ = 0;
      group_->ReadKey(reader_);
    } else if (group_->ReadRow(next_row_++, reader_)) {
      return true;
    } else if (!status().ok()) {
      group_.reset();
    }
  }
}

std::string_view RowCursor::Encoded(size_t column) const {
  const bool is_in_key = column < columns_.key_count;
  SzlDecoder in(is_in_key ? key() : values());
  for (size_t i = is_in_key ? 0 : columns_.key_count; i < column; ++i) {
    in.GetEncoded(columns_.all[i].type);
  }
  return in.GetEncoded(columns_.all[column].type);
}

}  // namespace szl
