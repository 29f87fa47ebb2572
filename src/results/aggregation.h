#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "base/status.h"
#include "results/options.h"
#include "results/results.h"
#include "results/shard.h"
#include "runtime/sink.h"

namespace szl {

class StateLineWriter;

// The aggregated tables of one job. Each worker has a shard of its own, so small tables need no
// locks. A large table would then be built once by every worker. So, unless its rows depend on the
// order of emits, it moves to partitions: shards that all workers share, each with a part of the
// keys.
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

  // A worker holds its mutex from the start of a block to the end, if Drain may run meanwhile.
  std::mutex& mutex(int worker);

  // Takes all that was emitted since the last call. The results do not depend on this object.
  Result<Results> Drain();

 private:
  std::vector<std::shared_ptr<const Run>> LeaveUnsorted(
      const ResultTable& table, std::vector<TableShare::Contents>& parts) const;

  std::vector<ResultTable> tables_;
  ResultOptions options_;
  size_t workers_;
  std::vector<std::unique_ptr<Shard>> shards_;  // The workers', then the partitions.
};

}  // namespace szl
