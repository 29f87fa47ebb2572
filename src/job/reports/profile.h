#pragma once

#include <span>
#include <string>

#include "engine/machine.h"

namespace szl {

// The source lines that did the most work, hottest first. `entries` may come from many machines.
std::string DescribeProfile(const Program& program, std::span<const Machine::ProfileEntry> entries);

}  // namespace szl
