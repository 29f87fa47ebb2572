// A cluster may run a map several times and keep one attempt, so a map must have no effects. What
// its program writes to stdout, file() and proc() travels instead as a hidden collection, indexed
// by destination, and takes effect when the results are dumped.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "results/results.h"
#include "types/type.h"

namespace szl {

// `name` is a path or a command. It comes from a file, and deserves no more trust than a program.
using OutputReceiver =
    std::function<Status(Destination destination, std::string_view name, std::string_view bytes)>;

// Gives all the output of one destination, in input order, before that of the next.
Status ReplayOutput(const Results& results, const OutputReceiver& receive);

// The hidden table, with no runs.
const ResultTable& DeferredOutputTable();

std::string DeferredOutputKey(Destination destination, std::string_view name);
std::string DeferredOutputState(std::string_view bytes);

}  // namespace szl
