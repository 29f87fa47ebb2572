// The commands that work on tables' states, and need no program.
#pragma once

#include "base/status.h"
#include "cli/flags.h"

namespace szl {

// Merges the saved results, state lines and job folders that the operands name, and deals with the
// direct output that they carry as --effects says. Then prints the tables, after the `finally` of
// any --program or saved query, or with --save saves them.
Status DumpCommand(const CommandLine& line);

// Merges them into the file of --save, where any direct output still waits for a dump.
Status MergeCommand(const CommandLine& line);

// From sorted state lines to state lines, one for each key.
Status ReduceCommand(const CommandLine& line);

}  // namespace szl
