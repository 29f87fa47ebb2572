#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "input/options.h"
#include "job/errors.h"
#include "job/reports/progress.h"
#include "output/print.h"
#include "results/options.h"
#include "results/results.h"

namespace szl {

class Destinations;
class FileSet;
class StateLineWriter;

inline constexpr int kMaxThreads = 1024;

// A tiny memory limit makes tables spill, but should not stop a program that reads a long line.
inline size_t HeapLimitFor(const ResultOptions& resources) {
  return std::max(resources.memory_limit, size_t{64} << 20);
}

// What becomes of the emits to a table that has no file() or proc() clause.
enum class TableUse : uint8_t {
  kEcho,       // Each is printed as `emit t <- ...;`.
  kAggregate,  // The table is among the results.
  kStream,     // Its rows are printed as they come: see job/streaming.h.
  kHidden,     // A `finally` block reads it, and it is not among the results after that.
  kDiscard,    // Another table was chosen. Its type must still suit its kind.
};

// Which part of a cluster job's input this process has.
struct Task {
  std::string file;  // The input's real name. If empty, it keeps its own.
  uint64_t file_index = 0;
  uint64_t offset = 0;              // In bytes.
  std::optional<int64_t> modified;  // As in InputSource.
  bool is_first = true;             // Of exactly one task of a job.
};

struct JobOptions {
  std::vector<std::string> paths;  // With none, the program runs once.
  InputOptions input;              // CheckInputOptions must have passed.
  Task task;

  std::vector<TableUse> table_uses;  // For each of Program::tables().
  ResultOptions resources;           // `threads` is the most workers to use.
  size_t heap_limit = SIZE_MAX;      // Of each worker.
  uint64_t seed = 0;
  bool wraps_totals = false;  // As in ResultTable.

  std::optional<uint64_t> max_undefined_records;
  bool trace_files = false;
  bool trace_input = false;

  // For `szl map`: takes all direct output but stderr's, and tables that outgrow memory.
  std::shared_ptr<StateLineWriter> state_lines;

  // If not, the results are the tables from before `finally`, hidden ones included.
  bool runs_finally = true;

  // Whether finished results also keep those tables, so that they can still be saved and merged.
  bool keeps_unfinished = false;

  // Set if the results are only to be printed, once, on standard output. The job may then print a
  // table itself, and leave it out of them.
  std::optional<OutputOptions> output;

  // If the program was expanded from a query: that, and the flags that are part of it.
  QueryRecord query;
  std::vector<std::string> query_flags;
  TimeRange period;  // What --since and --until, among those flags, come to.

  // Some record must have each of these fields, or the job ends with that failure.
  std::map<std::string, JobFailure> required_fields;

  // Goes on reading the files as they grow.
  bool follows = false;

  // The tables keep only what arrived in this last period. They move on at each snapshot.
  std::optional<std::chrono::milliseconds> window;

  // What earlier jobs have counted. The job starts with these tables, and skips what is in their
  // ledger.
  std::optional<Results> resumed;

  // If set, it is given results to resume from: now and then, and at the end, on one of the job's
  // threads.
  std::function<Status(const Results&)> checkpoint;

  // If set, direct output goes on from what has been written there.
  std::shared_ptr<Destinations> destinations;

  // Whether what the last run of `finally` prints is left in the report, as a snapshot's is.
  bool holds_final_output = false;

  // Files and folders that the command writes, and that must not be read as logs.
  std::vector<std::string> own_paths;

  // The program's own files and those that it loads. Like `paths`, they must not be written.
  std::shared_ptr<const FileSet> side_files;
};

}  // namespace szl
