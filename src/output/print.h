// Prints results in the formats of docs/output.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "codec/time/zone.h"
#include "output/formats.h"
#include "results/merge/merge.h"
#include "results/options.h"
#include "results/results.h"

namespace szl {

enum class OutputFormat : uint8_t {
  kSzl,
  kTable,
  kJson,
  kCsv,
  kTsv,
  kLines,
  kHtml,
  kParquet,
  kArrow
};

inline bool IsBinary(OutputFormat format) { return format >= OutputFormat::kParquet; }

// The original prints a default for a field of a proto tuple that was not set.
inline UnsetFields UnsetFieldsIn(OutputFormat format) {
  return format == OutputFormat::kSzl ? UnsetFields::kDefault : UnsetFields::kAbsent;
}

// An error lists the names.
Result<OutputFormat> ParseOutputFormat(std::string_view name);

struct OutputOptions {
  OutputFormat format = OutputFormat::kSzl;
  // If given, it is created and gets a file for each table, or one page. Otherwise all goes to
  // standard output, unbuffered: flush anything earlier first.
  std::string output_dir;
  TimeZone zone;  // For the times in `table` and `html`.

  std::vector<std::string> sort;  // As FindSortColumns takes them.
  std::optional<uint64_t> limit;  // On the rows of each table.
  bool guards_formulas = true;    // In `csv` and `tsv`.
  int64_t reload_seconds = 0;     // For `html`.
  ResultOptions resources;        // For sorting.
  size_t terminal_width = 0;      // 0 unless the output is a terminal.
  std::string query;              // The heading of the table `answer`, if it is a query's.
};

// Creates the folder, and fails if so many tables cannot be printed. Call it before the job runs.
Status CheckOutputOptions(const OutputOptions& options, size_t table_count);

// The files in `output_dir` that PrintResults writes for the tables so named.
std::vector<std::string> OutputPaths(const OutputOptions& options,
                                     std::span<const std::string> tables);

// Fails unless each name of `options.sort` is a column of some table.
Status CheckSort(const OutputOptions& options, std::span<const ResultTable> tables);

// All of the tables to `write`, whatever `output_dir` says.
Status PrintTables(std::span<const ResultTable> tables, int threads, const OutputOptions& options,
                   const ByteWriter& write);

// When the rows of a table come.
enum class Arrival : uint8_t {
  kPrompt,    // From files, or from a `finally` block.
  kPiped,     // Perhaps slowly.
  kFollowed,  // Until the job is stopped.
};

// How to write the rows of a `rows` table as they are emitted. Nothing if the format would rather
// wait for them all. `columns` must outlive the result.
std::optional<RowFormat> StreamedFormat(const std::string& name, const Columns& columns,
                                        const OutputOptions& options, Arrival arrival);

// CheckOutputOptions must have passed.
Status PrintResults(const Results& results, const OutputOptions& options);

}  // namespace szl
