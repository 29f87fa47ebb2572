#pragma once

#include <vector>

#include "query/plan.h"

namespace szl::query {

// The conditions of the first pass that depend only on partition folders, such as `day=7`, and so
// can rule out whole files.
Terms ConditionsOnPartitions(const Plan& plan);

}  // namespace szl::query
