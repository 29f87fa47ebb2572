// The file of --resume: its lock, its results, and saving it again.
#pragma once

#include <functional>
#include <optional>

#include "driver/job_spec.h"
#include "engine/program.h"
#include "job/errors.h"
#include "job/options.h"
#include "os/file.h"

namespace szl {

class ResumedState {
 public:
  // Waits until no other job has the state, after a call of `on_wait` if it must wait at all.
  static Result<ResumedState> Open(const JobSpec& spec, const std::function<void()>& on_wait);

  ResumedState(ResumedState&&) = default;
  ResumedState& operator=(ResumedState&&) = default;
  // Lets the next job have the state.
  ~ResumedState();

  std::optional<Results>& results() { return results_; }  // None at the first run.

  // Checks that the program may go on from the state, and makes the job do so and save it.
  std::optional<JobFailure> Attach(const JobSpec& spec, const Program& program,
                                   JobOptions& options) const;

 private:
  explicit ResumedState(File lock) : lock_(std::move(lock)) {}

  File lock_;
  std::optional<Results> results_;
};

}  // namespace szl
