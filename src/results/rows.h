// A table of any kind as typed rows: the one way to read results, whether they are in memory,
// spilled or saved. Printers, `finally` blocks and sawzall/results.h all use it.
//
// A row is a key and values, both in the encoding of sawzall/encoding.h. Together they hold one
// value for each of the table's Columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "results/cells.h"
#include "results/columns.h"
#include "results/merge/merge.h"
#include "results/options.h"
#include "results/results.h"

namespace szl {

struct RowOrder;

// Neighbouring rows that have the same key.
class RowGroup {
 public:
  RowGroup(std::string_view key, const SzlResults& rows, MergedItem& source)
      : key_(key), rows_(&rows), source_(&source), has_key_(true) {}
  // The key is that of `source`, and is read only if it is asked for.
  RowGroup(const SzlResults& rows, MergedItem& source) : rows_(&rows), source_(&source) {}

  std::string_view key() const { return has_key_ ? key_ : source_->key(); }
  // The values of each row. One of no bytes is not a row: it marks a key with nothing to show.
  const SzlResults& rows() const { return *rows_; }

  // Fails the reading of the table unless `in` has read exactly one key or one row's values.
  void CheckRead(const SzlDecoder& in) const {
    if (!in.ok() || !in.rest().empty()) source_->Check(in.Finish());
  }

  void ReadKey(CellReader& reader) const {
    if (!reader.ReadKey(key())) FailRead();
  }
  // False if it is only a mark, or is damaged.
  bool ReadRow(size_t row, CellReader& reader) const {
    const std::string_view values = rows()[row];
    if (values.empty()) return false;
    return reader.ReadValues(values) || FailRead();
  }
  // Returns false.
  bool FailRead() const;

 private:
  std::string_view key_;
  const SzlResults* rows_;
  MergedItem* source_;
  bool has_key_ = false;
};

// Appends the text of a group. Each thread has its own copy, so it may keep scratch space.
using GroupFormatter = std::function<void(const RowGroup& group, std::string& out)>;

// The same for one row.
using RowFormatter = std::function<void(Cells row, std::string& out)>;

// False if the item's rows are not wanted, and need not be made. Each thread has its own copy.
using ItemFilter = std::function<bool(MergedItem& item)>;

// Holds no rows itself: each reading merges the table's runs again, in bounded memory.
class Rows {
 public:
  // All of the table's rows, in key order, whatever its ranking. Up to `threads` threads may format
  // them.
  Rows(ResultTable table, int threads, UnsetFields unset = UnsetFields::kFlagged);

  // The table's rows after its own ranking and then `ranking`.
  static Result<Rows> Ranked(const ResultTable& table, const SzlRanking& ranking, UnsetFields unset,
                             const ResultOptions& options);

  const std::string& name() const { return source_.name; }
  const SzlTabWriter& writer() const { return view_.writer(); }
  const Columns& columns() const { return view_.columns(); }
  int threads() const { return threads_; }

  // Whether a ranking has ordered them, and whether a limit may have left some out.
  bool is_sorted() const { return is_sorted_; }
  bool is_limited() const { return is_limited_; }
  std::optional<size_t> first_sort_column() const { return first_sort_column_; }
  // Whether a key's rows all come in one group. If not, they may come in several.
  bool has_one_group_per_key() const {
    return is_copy_ ? writer().HasOneRow() : writer().Aggregates();
  }

  // What a Slicer is to cut, and whether each slice then has all the rows of its keys, and no
  // others.
  const ResultTable& source() const { return source_; }
  bool has_whole_slices() const;

  // Whether KeyOrder::kAny would spare the work of sorting the keys.
  bool is_unsorted() const { return !limit_ && UnsortedTable::Of(source_) != nullptr; }

  // Formats groups on several threads, and passes the text to `write` in order.
  Status Format(const GroupFormatter& format, const ByteWriter& write,
                KeyOrder order = KeyOrder::kAscending, const ItemFilter& filter = nullptr) const;
  // The same on the calling thread, for a `format` that must see every group in turn.
  Status FormatSerially(const GroupFormatter& format, const ByteWriter& write) const;

  // A formatter of groups that gives each of their rows to `format`.
  GroupFormatter ByRow(RowFormatter format) const;
  // Several threads may call `visit` at once. The pass ends soon after it returns false.
  Status ForEachRow(const std::function<bool(Cells row)>& visit) const;
  Result<uint64_t> Count() const;

 private:
  friend class GroupCursor;

  // Rows that tie keep their order. NaN and absent values come last in both directions. Sorting
  // reads the rows once, and spills if it must.
  Status Rank(const SzlRanking& ranking, const ResultOptions& options);

  Status ReplaceByCopy(const RowOrder& order, KeyOrder keys, const ResultOptions& options);

  bool is_as_stored() const { return !is_copy_ && !view_.converts(); }
  RowGroup GroupOf(MergedItem& item, SzlResults& scratch) const;

  // The table itself, or if `is_copy_` the copy that results/sorting/sort_rows.h describes.
  ResultTable source_;
  RowView view_;
  int threads_;
  bool is_copy_ = false;
  bool is_sorted_ = false;
  bool is_limited_ = false;
  std::optional<size_t> first_sort_column_;
  std::optional<uint64_t> limit_;  // Unless `source_` has no more rows than that anyway.
};

// Steps through the groups of `rows`, which must outlive it.
class GroupCursor {
 public:
  explicit GroupCursor(const Rows& rows);
  // Through one slice of Rows::source().
  GroupCursor(const Rows& rows, Slice slice);

  // The group lasts until the next call. Empty at the end, and after a failure.
  std::optional<RowGroup> Next() {
    if (!is_plain_) return NextOther();
    if (!item_.Next() && !NextItem()) return std::nullopt;
    const SzlResults& rows = item_.Rows();
    return item_.status().ok() ? std::optional<RowGroup>(std::in_place, rows, item_) : std::nullopt;
  }
  Status status() const;

 private:
  std::optional<RowGroup> NextOther();
  bool NextItem();

  const Rows& rows_;
  const bool is_plain_ = rows_.is_as_stored() && !rows_.limit_;
  std::optional<Slicer> slicer_;
  Slice slice_;
  MergedItem item_;
  SzlResults sorted_row_;
  SzlResults kept_rows_;  // The part of a group that is within the limit.
  uint64_t rows_left_;
  Status status_;
};

// Steps through `rows`, which must outlive it, one row at a time.
class RowCursor {
 public:
  explicit RowCursor(const Rows& rows);

  // False at the end, and after a failure.
  bool Next();
  Status status() const { return groups_.status(); }

  // The row has been checked. What these return is valid until the next step.
  Cells cells() const { return reader_.cells(); }
  std::string_view key() const { return group_->key(); }
  std::string_view values() const { return group_->rows()[next_row_ - 1]; }
  std::string_view Encoded(size_t column) const;

 private:
  const Columns& columns_;
  GroupCursor groups_;
  std::optional<RowGroup> group_;
  size_t next_row_ = 0;
  CellReader reader_;
};

}  // namespace szl
