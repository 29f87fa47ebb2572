// A job's results are not held merged. Each table is a list of sorted runs, in memory or on disk,
// that are merged as a stream whenever the table is read: see results/merge.h.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "tables/public_names.h"

namespace szl {

class Run;

struct ResultTable {
  std::string name;
  std::shared_ptr<const SzlTabWriter> writer;
  // Where nothing else decides, what an earlier run holds comes first.
  std::vector<std::shared_ptr<const Run>> runs;

  // True of the table of results/deferred_output.h, which is stored like any other but not printed.
  bool is_hidden() const { return name.starts_with('.'); }
};

struct Results {
  std::vector<ResultTable> tables;  // In the order of their declarations.
  int threads = 1;                  // How many may merge them.
};

// Drops all tables but the hidden and those named. An unknown name is an error.
Status SelectTables(Results& results, std::span<const std::string> names);

// Fails if two tables have one name, as they may in different scopes of a program. Stored tables
// are known by name alone.
Status CheckDistinctNames(std::span<const ResultTable> tables);

}  // namespace szl
