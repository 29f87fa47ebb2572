// The one way to run a job, for the command, C++ and Python:
//
//   Driver driver(spec);
//   if (auto failure = driver.Prepare()) ...
//   driver.Start();
//   const JobReport& report = driver.Wait();
//
// A Driver prints nothing.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/compile.h"
#include "driver/job_spec.h"
#include "driver/resumed_state.h"
#include "job/job.h"

namespace szl {

// How a caller hears of the waits that may come before a job can start.
struct WaitHooks {
  std::function<void()> on_locked_state = [] {};  // Another job is resuming the same state.
  KeepsWaiting on_blank_log;
};

class Driver {
 public:
  explicit Driver(JobSpec spec) : spec_(std::move(spec)) {}

  // Checks the spec, opens any state to resume, compiles the program and chooses its tables.
  std::optional<JobFailure> Prepare(const WaitHooks& hooks = {});

  const JobSpec& spec() const { return spec_; }
  // Its `program` is null until that has compiled.
  const CompiledProgram& compiled() const { return compiled_; }

  // Between Prepare and Start, a caller may add what only it knows, such as a cluster's task.
  JobOptions& options() { return options_; }

  // Prepare must have succeeded. Any later failure shows in Wait.
  void Start();

  // Prepare and Start, for a library: the results can still be saved and merged after `finally`.
  std::optional<JobFailure> Launch();

  // The rest is for after Start. See sawzall::Job for which threads may call what of the job.
  Job& job() const { return *job_; }
  bool WaitFor(std::chrono::milliseconds timeout);
  const JobReport& Wait();

  // For after a successful Wait: the ignored undefined values, and what `profile` and `stats` ask
  // for, as lines of text.
  std::string Reports();
  // Likewise, the likely mistakes. None if the spec is `quiet`.
  std::vector<std::string> Notices();
  // The compiler's warnings and both of the above, as a library gives them.
  std::vector<std::string> Warnings();

 private:
  std::optional<JobFailure> CompileToGoOnFrom(Results& earlier, const WaitHooks& hooks);
  std::optional<JobFailure> SettleOptions();
  void TakeTables();

  JobSpec spec_;
  std::optional<ResumedState> state_;  // Until the job has ended.
  CompiledProgram compiled_;
  JobOptions options_;
  std::unique_ptr<Job> job_;
};

// How often a job with this window must take a snapshot, at which its oldest records expire.
std::chrono::milliseconds StepOfWindow(std::chrono::milliseconds window);

}  // namespace szl
