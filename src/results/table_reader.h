// Finds a table's results by key or by position, as a `finally` block does, in bounded memory.
//
// Most blocks only go forward: they walk one table, and look up its keys in others. That takes one
// pass over each table's rows, as a merge join does. At the first step backwards the reader makes a
// copy that it can search, and keeps on disk what memory cannot hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "results/results.h"
#include "results/rows.h"

namespace szl {

// The type of a key's result. A row is the value of its one column, or else a tuple of its columns,
// labels apart. The result is that row if the kind has one, and otherwise an array of the rows.
SzlType TypeOfResult(const SzlTabWriter& writer);

// Both are in the encoding of sawzall/encoding.h.
struct KeyResult {
  std::string_view key;
  std::string_view result;  // Empty if the key has no rows, as when a set has overflowed.
};

class TableReader {
 public:
  // Sorting the table, and a copy of it, each keep within the options' memory limit.
  TableReader(ResultTable table, ResultOptions options);
  // Only for one walk over `rows`.
  explicit TableReader(const Rows& rows);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  ~TableReader();

  // These return null if there is no such key, and after a failure. What they return lasts until
  // the next call of either. Positions count from 0: the rows of a `rows` table, and the keys of
  // any other. They follow the table's `sort` and `limit`, which Find does not.
  const KeyResult* At(uint64_t position) {
    return position == position_ && current_ != nullptr ? current_ : MoveTo(position);
  }
  const KeyResult* Find(std::string_view key);

  Status status() const;

  // For a reader of Rows. The first starts a walk over one slice of them, from position 0. The
  // others tell of the latest call of At; group() only if the table's kind aggregates.
  void WalkOnly(Result<Slice> slice);
  uint64_t position() const { return position_; }
  const RowGroup& group() const;

 private:
  class Scan;
  class SearchableCopy;

  // The rows in one order. Until they have a copy, there is one pass over them.
  struct Access {
    std::optional<Rows> rows;
    std::unique_ptr<Scan> scan;
    std::shared_ptr<SearchableCopy> copy;
  };

  const KeyResult* MoveTo(uint64_t position);
  const KeyResult* Walk(uint64_t position);
  void MakeCopy(Access& access);

  ResultTable table_;
  const ResultOptions options_;
  uint64_t position_ = 0;
  const KeyResult* current_ = nullptr;  // At `position_`, if it is at hand.
  std::optional<Slice> slice_;          // For the next Scan.
  Access walk_;
  Access lookup_;
  std::string last_key_sought_;
  Status status_;
};

}  // namespace szl
