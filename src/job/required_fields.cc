#include "job/required_fields.h"

#include <algorithm>

namespace szl {

std::set<std::string> MissingRequiredFields(const JobOptions& options, const Notices& notices) {
  const std::vector<std::string> never_found = notices.MissingFields();
  std::set<std::string> missing;
  for (const auto& [path, failure] : options.required_fields) {
    if (std::ranges::count(never_found, '`' + path + '`') != 0) missing.insert(path);
  }
  return missing;
}

std::optional<JobFailure> CheckRequiredFields(const JobOptions& options, const Lineage& lineage) {
  if (options.state_lines != nullptr || !lineage.missing_fields || lineage.missing_fields->empty())
    return std::nullopt;
  const std::string& path = *lineage.missing_fields->begin();
  const auto required = options.required_fields.find(path);
  if (required != options.required_fields.end()) return required->second;
  return JobFailure::Of(
      JobFailure::Code::kInput,
      Error("no record had the field `{}`; `szl describe` lists the fields", path));
}

}  // namespace szl
