// What the program of a cluster job asked of stdout, file() and proc(), which `szl dump` carries
// out.
#pragma once

#include "cli/flags.h"
#include "job/destinations/destinations.h"
#include "results/results.h"

namespace szl {

// Names each file and command first, and asks if there is a terminal.
Status WriteDeferredOutput(const Results& results, const Flags& flags, Destinations& destinations);

}  // namespace szl
