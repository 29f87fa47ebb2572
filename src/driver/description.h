// `szl describe` and Python's `szl.describe`.
#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "driver/job_spec.h"
#include "query/describe.h"

namespace szl {

struct Description {
  std::string text;  // What the command prints.
  std::string format;
  std::vector<DescribedField> fields;
};

// Samples the inputs of `spec`, which needs no program.
Result<Description> DescribeInputs(const JobSpec& spec);

}  // namespace szl
