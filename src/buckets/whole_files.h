// Files that are read or written all at once, such as saved results. Each function takes a path or
// a URL, and an object passes through a temporary file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "os/atomic_file.h"
#include "os/file.h"

namespace szl {

// See File::Open, ReadFile and AtomicFile::Create.
Result<File> OpenFileOrObject(const std::string& path, const std::string& temp_dir);
Result<std::string> ReadFileOrObject(const std::string& path, size_t limit);
Result<AtomicFile> CreateFileOrObject(const std::string& path);

// The first bytes of what writing to `path` would replace. Empty unless that is a regular file, or
// an object that may be read.
Result<std::string> StartOfFileOrObject(const std::string& path, size_t size);

// The names of what is directly in a folder. Nothing if `path` is no folder.
Result<std::optional<std::vector<std::string>>> NamesInFolder(const std::string& path);

}  // namespace szl
