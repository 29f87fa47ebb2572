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

struct ListedFile {
  std::string path;
  FileInfo info;           // Not that of a regular file if `path` was given and is missing.
  bool is_linked = false;  // Below its folder, the path goes through a symbolic link.
  size_t root = 0;         // Which of the given paths it is, or is below.
};

// Does for the URLs of buckets what a shell does for local paths.
Result<std::vector<std::string>> ExpandBucketGlobs(std::span<const std::string> paths);

// Expands the wildcards of buckets, and replaces each folder by all the wanted files below it, in
// the order of their paths. A file that has several names is listed once. Hidden names and the
// markers that jobs leave, such as `_SUCCESS`, are passed over, and so is the file that standard
// output goes to. A folder with no wanted file is an error, unless `may_be_empty`.
Result<std::vector<ListedFile>> ListInputs(std::span<const std::string> paths,
                                           const InputOptions& options, bool may_be_empty = false);

// The paths of ListInputs.
Result<std::vector<std::string>> ExpandFolders(std::span<const std::string> paths,
                                               const InputOptions& options,
                                               bool may_be_empty = false);

}  // namespace szl
