#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/status.h"
#include "results/options.h"
#include "results/results.h"
#include "runtime/sink.h"

namespace szl {

class StateLineWriter;

// The aggregated tables of one job. Each worker has stores of its own and an equal share of the
// memory limit, and spills its largest stores as sorted runs when it passes that share. Workers
// share nothing, so what is spilled does not depend on timing.
class Aggregation {
 public:
  // With `overflow`, which must outlive this, stores are flushed to it and not spilled.
  Aggregation(int workers, const ResultOptions& options, StateLineWriter* overflow = nullptr);
  Aggregation(const Aggregation&) = delete;
  Aggregation& operator=(const Aggregation&) = delete;
  ~Aggregation();

  // Returns the table's number. `table` has no runs yet. No other thread may be using this object.
  size_t AddTable(const ResultTable& table);

  // Takes the worker's emits to the table, and keeps the memory limit even within a record.
  // A failed spill is a FatalError.
  Sink& sink(int worker, size_t table);

  // The worker's thread calls this between two records if another may get records that lie between.
  Status EndBlock(int worker);

  // Call once, when all workers have stopped. The results do not depend on this object.
  Result<Results> Finish();

 private:
  class Worker;

  std::vector<ResultTable> tables_;
  ResultOptions options_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace szl
