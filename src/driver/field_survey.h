// The header of `*` needs the fields of all its rows before the first is printed. Where records, or
// the texts that an `extract` reads, name their own fields, the query is first run for those texts.
#pragma once

#include <vector>

#include "driver/job_spec.h"
#include "formats/schema.h"
#include "query/query.h"

namespace szl {

bool IsPiped(const JobSpec& spec, const InputOptions& input);

// If all the records may be rows, it is cheaper to look at them than to keep them.
bool IsWorthSurveying(const query::PlanTraits& traits);

// The fields of each text that `query` gives. A pipe, which must be the only input, is left in
// `input`, to be read again from its start.
Result<std::vector<std::vector<SchemaField>>> SurveyFields(const JobSpec& spec,
                                                           const CheckedQuery& query,
                                                           const Schema& schema,
                                                           InputOptions& input);

}  // namespace szl
