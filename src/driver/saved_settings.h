// The values of --set that results remember, for the program that finishes them.
#pragma once

#include <map>
#include <string>

#include "base/status.h"
#include "check/front_end.h"
#include "results/lineage.h"

namespace szl {

using Settings = std::map<std::string, std::string>;

// The saved values of those statics of `program` that have not been set again. Fails if `finally`
// needs one whose value the results cannot give: their runs disagree on it, or it would choose a
// file or a command, which is not for a file of results to do.
Result<Settings> RecallSettings(const CheckedProgram& program, const Lineage& saved);

}  // namespace szl
