#pragma once

#include <vector>

#include "query/plan.h"

namespace szl::query {

// The conditions that every record must meet, and that look only at the folders above its file.
Terms ConditionsOnPartitions(const Plan& plan);

}  // namespace szl::query
