#pragma once

#include <string>

#include "driver/job_spec.h"
#include "formats/schema.h"

namespace szl {

// For `szl describe`: comments on a log's span of time, its levels and its commonest kinds of
// message. A sample would misstate those, so it reads the inputs, for a few seconds at most.
//
// Empty unless the records have a message, and a time or a level. `input` is as InferSchema left
// it.
std::string SummarizeLog(JobSpec spec, const InputOptions& input, const Schema& schema);

}  // namespace szl
