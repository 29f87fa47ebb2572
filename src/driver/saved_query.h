#pragma once

#include "results/options.h"
#include "results/results.h"

namespace szl {

// Runs the `finally` block of the query that filled the tables, which they are then kept beside.
// Results of anything but a query are returned as they are. A query that may not run here, since it
// reads a file, say, leaves its totals and no `answer`.
Result<Results> AnswerSavedQuery(Results results, const ResultOptions& resources);

}  // namespace szl
