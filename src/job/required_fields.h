// A field that a query names and no record has is most likely misspelt, so the query fails. One
// that an `extract` in `finally` may yet find is *late*, and is judged by whoever runs that block.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/notices.h"
#include "job/errors.h"
#include "job/options.h"

namespace szl {

// For JobOptions::required_fields and Lineage::missing_fields.
std::string KeyOfRequiredField(const std::string& path, bool is_late);

// Those of `options.required_fields` that the workers' notices say were never found.
std::set<std::string> MissingRequiredFields(const JobOptions& options, Notices notices);

// Judges the late fields if it is given the notices of `finally`, and otherwise the rest.
std::optional<JobFailure> CheckRequiredFields(const JobOptions& options, const Lineage& lineage,
                                              const Notices* of_finally = nullptr);

}  // namespace szl
