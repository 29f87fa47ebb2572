#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "cli/flags.h"
#include "cli/results/result_writer.h"
#include "job/job.h"
#include "os/terminal.h"

namespace szl {

// What the command does while a job runs: it shows progress or the tables so far, and passes on a
// request to stop.
class Watcher {
 public:
  // Make it before the job starts, so that no signal is missed.
  Watcher(const Flags& flags, std::span<const std::string> paths, ResultWriter& writer);

  // Returns when the job's workers have ended.
  Status Watch(Job& job);

  Status WriteTotals(const JobReport& report);

  // Whether each snapshot follows the one before, after a line with its time.
  bool appends() const;

 private:
  using Clock = std::chrono::steady_clock;

  Status Show(const JobSnapshot& snapshot, const Progress& progress);
  Status Draw(const JobSnapshot& snapshot, const Progress& progress);
  Status Append(const JobSnapshot& snapshot);

  ResultWriter& writer_;
  std::string last_failure_;  // Of the latest snapshot, so that it is not repeated.
  const std::optional<std::chrono::milliseconds> every_;
  std::optional<std::chrono::milliseconds> period_;  // Of snapshots, shown or not.
  const bool is_live_;
  bool shows_progress_;
  std::optional<FullScreen> screen_;
};

}  // namespace szl
