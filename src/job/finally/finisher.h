#pragma once

#include <functional>
#include <optional>

#include "base/notices.h"
#include "engine/program.h"
#include "job/errors.h"
#include "job/finally/crew.h"
#include "job/options.h"
#include "job/ordering/transcript.h"
#include "job/reports/undefined_tally.h"
#include "results/results.h"

namespace szl {

class StreamedTable;

// Runs a program's `finally` blocks on tables that have been merged.
class Finisher {
 public:
  // Makes what the blocks write take effect.
  using Replay = std::function<std::optional<JobFailure>(const Transcript&)>;

  // All must outlive this. `streamed` may be null.
  Finisher(const Program& program, const JobOptions& options, const StreamedTable* streamed)
      : program_(program), options_(options), streamed_(streamed) {}

  // Adds to `results` what the blocks emit, and then drops the tables that are only for them.
  std::optional<JobFailure> Run(Results& results, const Replay& replay, UndefinedTally& undefined);

  const Notices& notices() const { return notices_; }  // Of the latest run.

  // Makes this and all later runs fail soon. Any thread may call it.
  void Interrupt() { interrupter_.Interrupt(); }

 private:
  class Crew;
  class Pass;

  const Program& program_;
  const JobOptions& options_;
  const StreamedTable* const streamed_;
  Notices notices_;
  Interrupter interrupter_;
};

}  // namespace szl
