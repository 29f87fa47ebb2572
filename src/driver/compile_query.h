#pragma once

#include <optional>

#include "driver/compile.h"
#include "query/query.h"

namespace szl {

// Finds the format and fields of the spec's inputs, and expands its query for them. It fills the
// `input` of `compiled`, and all that is only for a query. `keeps_waiting` is as for Compile.
Result<CheckedQuery> ExpandQuery(const JobSpec& spec, const Lineage& resumed,
                                 const FrontEndOptions& options, const KeepsWaiting& keeps_waiting,
                                 CompiledProgram& compiled);

// The flags with which the query's program reads its input.
std::vector<std::string> InputFlagsOf(const QueryRecord& query);

// A query that resumes reads its input as the first run did, whatever today's lines look like. An
// option that is given again stands, so that a change to it is noticed.
Status AdoptInputFlags(const QueryRecord& earlier, JobSpec& spec);

}  // namespace szl
