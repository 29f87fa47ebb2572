#pragma once

#include <optional>

#include "driver/compile.h"
#include "query/query.h"

namespace szl {

// Finds the format and fields of the spec's inputs, and expands its query for them. It fills the
// `input` of `compiled`, and all that is only for a query. `earlier` and `keeps_waiting` are as for
// Compile.
Result<CheckedQuery> ExpandQuery(const JobSpec& spec, const Lineage& earlier,
                                 const FrontEndOptions& options, const KeepsWaiting& keeps_waiting,
                                 CompiledProgram& compiled);

}  // namespace szl
