// What the program of a cluster job asked of stdout, file() and proc(), which `szl dump` carries
// out.
#pragma once

#include "cli/flags.h"
#include "job/destinations/destinations.h"
#include "results/results.h"

namespace szl {

// Prints what is for standard output and standard error. Files are written and commands run only
// with --effects=run. Returns whether any were left undone that --effects=skip does not excuse.
Result<bool> WriteDeferredOutput(const Results& results, const Flags& flags,
                                 Destinations& destinations);

}  // namespace szl
