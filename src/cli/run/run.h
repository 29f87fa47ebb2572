// The commands that run a program in this process.
#pragma once

#include "base/status.h"
#include "cli/flags.h"
#include "cli/run/compile.h"
#include "job/destinations/destinations.h"
#include "results/results.h"

namespace szl {

// As the original: with no file the program runs once, and tables that are not chosen are echoed.
Status PlainCommand(const CommandLine& line);

// Aggregates every table, and reads standard input if the program needs input and has no file.
Status RunCommand(const CommandLine& line);

// Like `run`, for the program that a query expands to.
Status QueryCommand(const CommandLine& line);

// Runs the `finally` blocks of the program that the flags name, or else of the query that the
// results name, and gives the tables to show.
Result<Results> FinishResults(const Flags& flags, Results results,
                              std::shared_ptr<Destinations> destinations);

// Like `run`, but it writes state lines and has no other effect.
Status MapCommand(const CommandLine& line);

}  // namespace szl
