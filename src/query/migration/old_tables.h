#pragma once

#include "query/migration/old_query.h"
#include "results/options.h"

namespace szl::migration {

// Returns `groups`, filled from the tables that 1.1 saved. It is the first table of the query's
// Rewritten() or StandIn() form, and has no runs yet.
Result<ResultTable> ConvertTables(const OldQuery& query, ResultTable groups,
                                  const ResultOptions& options);

}  // namespace szl::migration
