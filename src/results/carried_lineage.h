// State lines have no place for a Lineage, so a map writes what matters of its own as a key of a
// hidden table. Equal keys merge on their way through the reducers, and whoever opens the lines
// turns the few that are left back into a Lineage.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "results/results.h"

namespace szl {

// The hidden table, with no runs.
const ResultTable& LineageTable();

// Leaves out the jobs, of which a cluster has thousands. Nothing if that leaves nothing to say.
std::optional<std::string> LineageKey(Lineage lineage);
std::string LineageState();

Result<Lineage> ParseLineageKey(std::string_view key);

}  // namespace szl
