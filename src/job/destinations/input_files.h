#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>

#include "base/status.h"
#include "os/file.h"
#include "os/file_set.h"

namespace szl {

// The regular files that a command reads, so that none of its outputs replaces one.
class InputFiles {
 public:
  // The path `-` is standard input. `side_files` may be null, and may go on growing.
  explicit InputFiles(std::span<const std::string> paths,
                      std::shared_ptr<const FileSet> side_files = nullptr);

  // By whatever name or link.
  bool Contains(const std::string& path) const;
  // Fails if `output` is one of them.
  Status Protect(const std::string& output) const;
  Status Protect(const std::string& output, const FileInfo& info) const;

 private:
  bool Contains(FileIdentity identity) const;

  std::set<FileIdentity> identities_;
  std::set<std::string> urls_;
  std::shared_ptr<const FileSet> side_files_;
};

}  // namespace szl
