#pragma once

#include "results/options.h"
#include "results/results.h"

namespace szl {

// Runs the `finally` block of the query that filled the tables, which they are then kept beside.
// Results of anything but a query are returned as they are.
Result<Results> AnswerSavedQuery(Results results, const ResultOptions& resources);

}  // namespace szl
