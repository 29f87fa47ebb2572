// Runs a program over its inputs, on many threads, as if on one.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "input/logs/log_tracker.h"
#include "job/finally/finisher.h"
#include "job/ordering/replayer.h"
#include "job/reports/progress.h"
#include "job/worker.h"
#include "os/thread.h"
#include "results/history.h"

namespace szl {

struct JobReport {
  std::optional<JobFailure>
      failure;  // The first in input order. If there is one, the rest is unset.
  Results results;
  std::string printed;  // See JobOptions::holds_final_output.
  Progress totals;
  int workers = 0;
  UndefinedTally undefined;
  Notices notices;
  std::vector<Machine::ProfileEntry> profile;
  std::vector<Counter> counters;  // With JobOptions::state_lines, the mrcounter tables.
};

struct JobSnapshot {
  Results results;
  std::string printed;                // What `finally` emitted to stdout.
  std::optional<JobFailure> failure;  // Of `finally`. There are then no tables.
};

// What a sawzall::Job holds: see there for which threads may call what.
//
// The first worker leads. It initialises the statics, which settles the tables, and starts the
// others. All then read the input in rounds: one for a plain job, and one for each look at the
// files if they are followed or resumed.
class Job {
 public:
  // Starts it. With no `paths` and `resumed` results, it only runs `finally` on those.
  Job(std::shared_ptr<const Program> program, JobOptions options);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  bool WaitFor(std::chrono::milliseconds timeout);

  // Direct output is written as the job goes, and its commands have ended when this returns.
  const JobReport& Wait();

  void Cancel();
  void Finish();
  Result<JobSnapshot> Snapshot(bool runs_finally = true);
  Progress progress() const;

 private:
  using Clock = std::chrono::steady_clock;

  Status Prepare();
  Status StartWorker(int index);
  void Lead(Worker& worker);
  void Assist(Worker& worker);
  Status ReadOnce(Worker& leader);
  Status ReadInRounds(Worker& leader);
  bool RunRound(Worker& leader, std::unique_ptr<Reader> reader);
  Status Checkpoint(const LogTracker& tracker);
  Result<Results> Drain(bool compacts);
  std::optional<JobFailure> RunFinally(Results& results, std::string* printed,
                                       UndefinedTally& undefined);
  Status Gather();

  void Fail(JobFailure failure);
  void EndAtQuota();
  void StopWorkers();

  const std::shared_ptr<const Program> program_;
  JobOptions options_;
  std::optional<uint64_t> total_bytes_;
  std::vector<std::string> roots_;  // The paths as given, before folders are expanded.
  const Clock::time_point start_ = Clock::now();
  const bool was_asked_to_follow_ = options_.follows;
  const Status prepared_ = Prepare();  // It settles the options, on which the rest depend.

  const std::unique_ptr<StreamedTable> streamed_ =
      StreamedTable::Plan(*program_, options_,
                          was_asked_to_follow_ ? Arrival::kFollowed
                          : total_bytes_       ? Arrival::kPrompt
                                               : Arrival::kPiped);
  const std::optional<RowQuota> quota_ = RowQuota::Plan(*program_, options_);
  JobTables tables_{options_, streamed_.get(), quota_};
  TranscriptReplayer replayer_{options_, streamed_.get(), quota_};
  Sequencer sequencer_;
  Worker::Shared shared_ = {*program_, options_, tables_, sequencer_};
  Finisher finisher_{*program_, options_, streamed_.get()};

  std::mutex history_mutex_;
  History history_{options_.window, options_.resources};
  JobRecord record_;  // Of this job, with the counts of those that it resumes.

  mutable std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Thread> threads_;
  std::unique_ptr<Reader> reader_;  // Of the current round.
  uint64_t rounds_ = 0;
  int busy_assistants_ = 0;
  bool has_tables_ = false;
  std::atomic<bool> is_finishing_ = false;
  bool is_look_wanted_ = false;  // A snapshot waits for one more look at the followed files.
  bool has_ended_ = false;
  bool is_reported_ = false;
  JobReport report_;
};

}  // namespace szl
