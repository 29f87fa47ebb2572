#include "job/required_fields.h"

#include <algorithm>

namespace szl {
namespace {

constexpr std::string_view kLatePrefix = "finally:";

// As notices have it.
std::string QuotedPathOf(const std::string& key) {
  return '`' + key.substr(key.starts_with(kLatePrefix) ? kLatePrefix.size() : 0) + '`';
}

bool WasNeverFound(const std::string& key, const Notices& notices) {
  return std::ranges::count(notices.MissingFields(), QuotedPathOf(key)) != 0;
}

}  // namespace

std::string KeyOfRequiredField(const std::string& path, bool is_late) {
  return is_late ? std::string(kLatePrefix) + path : path;
}

std::set<std::string> MissingRequiredFields(const JobOptions& options, Notices notices) {
  std::set<std::string> missing;
  for (const auto& [key, failure] : options.required_fields) {
    // The workers may not even have looked for it.
    if (key.starts_with(kLatePrefix)) notices.RaiseMissingField(QuotedPathOf(key));
    if (WasNeverFound(key, notices)) missing.insert(key);
  }
  return missing;
}

std::optional<JobFailure> CheckRequiredFields(const JobOptions& options, const Lineage& lineage,
                                              const Notices* of_finally) {
  if (options.state_lines != nullptr || !lineage.missing_fields) return std::nullopt;
  for (const std::string& key : *lineage.missing_fields) {
    if (key.starts_with(kLatePrefix) && (of_finally == nullptr || !WasNeverFound(key, *of_finally)))
      continue;
    const auto required = options.required_fields.find(key);
    if (required != options.required_fields.end()) return required->second;
    return JobFailure::Of(
        JobFailure::Code::kInput,
        Error("no record had the field {}; `szl describe` lists the fields", QuotedPathOf(key)));
  }
  return std::nullopt;
}

}  // namespace szl
