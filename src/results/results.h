// A job's results are not held merged. Each table is a list of sorted runs, in memory or on disk,
// that are merged as a stream whenever the table is read: see results/merge/merge.h.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "results/lineage.h"
#include "results/options.h"
#include "tables/public_names.h"

namespace szl {

class Run;

struct ResultTable {
  std::string name;
  std::shared_ptr<const SzlTabWriter> writer;
  // Where nothing else decides, what an earlier run holds comes first.
  std::vector<std::shared_ptr<const Run>> runs;
  // False once it is known that no piece of a collection has an order: see results/merge/run.h.
  bool has_orders = true;
  // As in the original, a total that passes 64 bits wraps. Otherwise reading it fails.
  bool wraps_totals = false;
  // What PlaceAfter of results/pattern_keys.h last put before some of its places.
  std::optional<uint64_t> last_origin;

  // True of the table of results/deferred_output.h, which is stored like any other but not printed.
  bool is_hidden() const { return name.starts_with('.'); }
};

struct Results {
  std::vector<ResultTable> tables;  // In the order of their declarations.
  int threads = 1;                  // How many may merge them.
  Lineage lineage;
  std::shared_ptr<const Results> unfinished;  // If they are kept: the tables from before `finally`.
};

// Whether its rows show the order of the emits, as those of a collection or of `first` do.
bool KeepsInputOrder(const SzlTabWriter& writer);

// An error suggests a name that is there. The hidden table is not found.
Result<const ResultTable*> FindTable(const Results& results, std::string_view name);

// The tables of both, matched by name. In a collection, all of `earlier` precedes `later`.
Result<Results> MergeResults(const Results& earlier, const Results& later,
                             const ResultOptions& options);

// Drops all tables but the hidden and those named. An unknown name is an error.
Status SelectTables(Results& results, std::span<const std::string> names);

// A table that stored results describe, with no runs. Neither argument need be valid.
Result<ResultTable> StoredTable(std::string_view name, std::string_view serialized_type);

// Puts all of each table's runs into one on disk, which any number of threads may then read.
Status Compact(Results& results, const ResultOptions& options);

// State lines of one name merge only if their types are the same, with the names in them.
Status CheckSameType(const ResultTable& earlier, const ResultTable& later);

}  // namespace szl
