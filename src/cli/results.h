// The commands that work on tables' states, and need no program.
#pragma once

#include "base/status.h"
#include "cli/flags.h"

namespace szl {

// Merges the saved results, state lines and job folders that the operands name. Then it prints
// them, or with --save saves them.
Status DumpCommand(const CommandLine& line);

// The same, but --save is required.
Status MergeCommand(const CommandLine& line);

// From sorted state lines to state lines, one for each key.
Status ReduceCommand(const CommandLine& line);

}  // namespace szl
