#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/status.h"
#include "results/results.h"

namespace szl {

// Refuses merges whose totals would have no meaning: of different queries, of days and hours in
// different zones, or of one input counted twice.
//
// Results are compared only with those admitted before them, never with themselves, so whatever has
// once been merged and saved can be opened again.
class MergeGuard {
 public:
  Status Admit(const Results& results);

 private:
  struct Reading {
    size_t results;  // An index into `table_names_`.
    JobRecord::Input input;
    TimeRange period;
  };

  Status AdmitQueryAndZone(const Lineage& lineage);
  Status AdmitTablesOfQuery(const Results& results);
  Status CheckIsNew(const JobRecord& job, const Results& results) const;
  Status CheckHasNotGrown(const JobRecord& job, const JobRecord::Input& input,
                          const Results& results) const;
  bool Overlaps(const Reading& earlier, const JobRecord& job, const Results& results) const;

  QueryRecord query_;
  std::optional<bool> has_later_passes_;  // The query does not fill its answer directly.
  std::string zone_;
  std::set<std::string> job_ids_;
  // By a program's hash, and an input's size and fingerprint. Two programs may well read one file.
  std::multimap<std::tuple<std::string, uint64_t, uint64_t>, Reading> readings_;
  // By a program's hash, and an input's name and first mark.
  std::multimap<std::tuple<std::string, std::string, uint64_t>, Reading> starts_;
  std::vector<std::set<std::string>> table_names_;  // Of each of the results admitted.
};

}  // namespace szl
