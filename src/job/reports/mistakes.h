#pragma once

#include "base/notices.h"
#include "engine/program.h"
#include "job/options.h"
#include "job/reports/progress.h"
#include "results/results.h"

namespace szl {

struct JobOutcome {
  const Results& results;  // From before `finally`.
  const Progress& totals;
  bool has_said_anything;  // Apart from those results.
};

// Adds the likely mistakes that show only in a job as a whole.
void NoteLikelyMistakes(const Program& program, const JobOptions& options,
                        const JobOutcome& outcome, Notices& notices);

}  // namespace szl
