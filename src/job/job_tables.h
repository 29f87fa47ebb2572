#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "engine/program.h"
#include "job/options.h"
#include "job/ordering/recorder.h"
#include "job/streaming.h"
#include "results/aggregation.h"
#include "runtime/sink.h"

namespace szl {

struct Counter {
  std::string name;
  int64_t value = 0;
};

// Decides where the emits to each table go, and holds every worker's sinks.
class JobTables {
 public:
  JobTables(const JobOptions& options, const StreamedTable* streamed,
            std::optional<RowQuota> quota);

  // Called on the worker's thread. Worker 0 must open every table before another opens any.
  Result<Sink*> Open(int worker, size_t index, const TableDeclaration& table, Recorder& recorder);

  // Whether the results could show which worker had which records.
  bool depend_on_order() const { return depend_on_order_; }

  // Whether they could show the records' numbers.
  bool draw_samples() const { return draw_samples_; }

  Status EndBlock(int worker) { return aggregation_.EndBlock(worker); }

  std::mutex& mutex(int worker) { return aggregation_.mutex(worker); }
  Result<Results> Drain() { return aggregation_.Drain(); }

  // For when all workers have stopped.
  std::vector<Counter> Counters() const;

 private:
  struct Route {
    enum class To : uint8_t {
      kDestination,
      kEcho,
      kText,
      kNowhere,
      kStream,
      kResults
    } to = To::kNowhere;
    size_t result = 0;  // The table's index in the Aggregation.
  };

  struct WorkerSinks {
    std::vector<std::unique_ptr<Sink>> sinks;
    std::deque<std::pair<std::string, uint64_t>> counters;
  };

  Result<Route> Plan(const TableDeclaration& table, TableUse use);
  bool IsWatched(const TableDeclaration& table) const;

  const JobOptions& options_;
  const StreamedTable* const streamed_;
  const std::optional<RowQuota> quota_;
  Aggregation aggregation_;
  std::vector<Route> routes_;
  std::vector<WorkerSinks> workers_;
  bool depend_on_order_ = false;
  bool draw_samples_ = false;
};

}  // namespace szl
