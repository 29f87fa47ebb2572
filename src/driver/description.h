// `szl describe` and Python's `szl.describe`.
#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "driver/job_spec.h"

namespace szl {

struct Description {
  struct Field {
    std::string name;  // As a query writes it.
    std::string type;
    double present = 0;  // The share of the sampled records that have a value for it.
    std::string example;
  };

  std::string text;  // What the command prints.
  std::string format;
  std::vector<Field> fields;
};

// Samples the inputs of `spec`, which needs no program.
Result<Description> DescribeInputs(const JobSpec& spec);

}  // namespace szl
