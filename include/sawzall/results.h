// The tables that a job has filled, or that were saved, as typed rows.
//
//   sawzall::Results week;
//   sawzall::Status status = week.Load({"monday", "tuesday"});
//   auto rows = week.Read("hits");
//   while (rows->Next()) Show(rows->GetString(0), rows->GetInt(1));
//   status = rows->status();
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sawzall/encoding.h"
#include "sawzall/status.h"
#include "sawzall/table.h"
#include "sawzall/type.h"

namespace szl {
struct ResultsAccess;
}

namespace sawzall {

// One pass over the rows of one table, in bounded memory. It may outlive its Results.
class SZL_EXPORT Rows {
 public:
  Rows(Rows&& other) noexcept;
  Rows& operator=(Rows&& other) noexcept;
  ~Rows();

  const SzlTableType& type() const;
  // Those of the key, then those of the values, named as in the `csv` format. Each field of a tuple
  // is a column.
  const std::vector<SzlColumn>& columns() const;
  size_t key_column_count() const;

  // Goes to the next row, or at first to the first. False at the end, and after a failure.
  bool Next();
  // Check it after the last row. It reports damaged results, a failed read, and a call below that
  // has no row, or that names a column of another type; such a call returns zero or nothing.
  Status status() const;

  // Whether an optional column has no value in this row. The calls below then return zero or
  // nothing. In columns(), such a column has the type of its values.
  bool IsAbsent(size_t column);

  bool GetBool(size_t column);
  // Also for a duration, in nanoseconds.
  int64_t GetInt(size_t column);
  // Also for a time, in microseconds, and a fingerprint.
  uint64_t GetUint(size_t column);
  double GetFloat(size_t column);
  SzlNumber GetNumber(size_t column);
  // Also for a verbatim, which need not be UTF-8. Valid until the next row.
  std::string_view GetString(size_t column);
  std::string GetBytes(size_t column);
  // A value of any type, such as an array or a map, for a SzlDecoder. Valid until the next row.
  std::string_view GetEncoded(size_t column);

 private:
  friend class Results;
  struct State;

  explicit Rows(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

// Named tables, which may be larger than memory. A copy is cheap, and changing it leaves the
// original as it was. Copies and their Rows share the tables' contents, so only one thread at a
// time may use any of them.
class SZL_EXPORT Results {
 public:
  // With no tables.
  Results();
  Results(const Results& other);
  Results& operator=(const Results& other);
  ~Results();

  // What loading, merging, sorting and saving may use. A job's results start with its settings.
  void set_threads(int threads);          // One by default.
  void set_memory_limit(size_t bytes);    // Half of the machine's by default.
  void set_temp_dir(std::string folder);  // $TMPDIR or /tmp by default.

  // Load and Merge refuse results of different queries, of different zones, or of an input that has
  // been counted already. This lets them through, as --force does.
  void set_force(bool forces);

  // The next three work on a job's tables as they were before its `finally` blocks, since what
  // those compute cannot be merged. Those of a query are then answered anew, so load many at once.

  // Merges in saved results, files of state lines, or the output folders of cluster jobs. They are
  // checked whole, and may then be read again until these results and their copies are gone.
  Status Load(const std::vector<std::string>& paths);
  // Tables are matched by name, and must then have the same type. A collection's elements from
  // `other` follow those here. After a failure, of this or of Load, nothing has changed.
  Status Merge(const Results& other);
  // Replaces the file atomically. It refuses a file that holds anything but saved results.
  Status Save(const std::string& path) const;

  // In the order of their declarations.
  std::vector<std::string> table_names() const;

  // The rows of a table: in key order, or else sorted by the columns that `sort` names, each after
  // a `-` for descending order. With a `limit`, only the first so many.
  Result<Rows> Read(std::string_view table, const std::vector<std::string>& sort = {},
                    std::optional<uint64_t> limit = std::nullopt) const;

  // What a cluster job's program emitted to stdout, file() and proc() travels with its results, and
  // is merged and saved with them.
  bool has_deferred_output() const;
  // Writes those files and runs those commands, which no other call does. Results from others
  // deserve no more trust here than a program from them.
  Status WriteDeferredOutput() const;

 private:
  friend struct szl::ResultsAccess;
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sawzall
