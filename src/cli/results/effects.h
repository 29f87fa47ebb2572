// What the program of a cluster job asked of stdout, file() and proc(), which `szl dump` carries
// out.
#pragma once

#include "cli/flags.h"
#include "job/destinations/destinations.h"
#include "results/results.h"

namespace szl {

// Writes the deferred standard output and standard error. Files are written and commands run only
// with --effects=run. Returns true if any were withheld and --effects=skip was not given.
Result<bool> WriteDeferredOutput(const Results& results, const Flags& flags,
                                 Destinations& destinations);

}  // namespace szl
