// Which files a folder or an archive stands for.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "input/options.h"

namespace szl {

// Whether to read this member of the archive at `archive_path`.
bool IsWantedMember(std::string_view archive_path, std::string_view member,
                    const InputOptions& options);

// Replaces each folder by all the wanted files below it, in the order of their paths. Names that
// start with `.` or `_` are passed over, unless a pattern of `include` starts so too. Links to
// folders are not followed there, and the file that standard output goes to is left out. A folder
// with no such file is an error, unless `may_be_empty`.
Result<std::vector<std::string>> ExpandFolders(std::span<const std::string> paths,
                                               const InputOptions& options,
                                               bool may_be_empty = false);

}  // namespace szl
