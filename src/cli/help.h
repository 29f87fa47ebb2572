#pragma once

#include <string>

#include "cli/commands.h"

namespace szl {

// A line for each command.
std::string Usage();

// How to call the command, and its flags. For plain `szl`, the other commands too.
std::string Help(const Command& command);

}  // namespace szl
