// The commands that run a program in this process.
#pragma once

#include "base/status.h"
#include "cli/flags.h"

namespace szl {

// As the original: with no file the program runs once, and tables that are not chosen are echoed.
Status PlainCommand(const CommandLine& line);

// Aggregates every table, and with no file reads standard input.
Status RunCommand(const CommandLine& line);

// Like `run`, for the program that a query expands to.
Status QueryCommand(const CommandLine& line);

// Like `run`, but it writes state lines and has no other effect.
Status MapCommand(const CommandLine& line);

}  // namespace szl
