// A field that a query names and no record has is most likely misspelt, so the query fails.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/notices.h"
#include "job/errors.h"
#include "job/options.h"

namespace szl {

// Those of `options.required_fields` that the workers' notices say were never found.
std::set<std::string> MissingRequiredFields(const JobOptions& options, const Notices& notices);

std::optional<JobFailure> CheckRequiredFields(const JobOptions& options, const Lineage& lineage);

}  // namespace szl
