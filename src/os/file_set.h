#pragma once

#include <mutex>
#include <set>
#include <string>

#include "os/file.h"

namespace szl {

// Regular files, each known by all its names and links. Any thread may call it.
class FileSet {
 public:
  // Does nothing unless the path names a regular file. "-" is an ordinary name.
  void Add(const std::string& path) {
    const Result<FileInfo> info = InfoOf(path == kStandardInputPath ? "./-" : path);
    if (!info.ok() || !info->is_regular()) return;
    const std::lock_guard lock(mutex_);
    identities_.insert(info->identity);
  }

  bool Contains(FileIdentity identity) const {
    const std::lock_guard lock(mutex_);
    return identities_.contains(identity);
  }

 private:
  mutable std::mutex mutex_;
  std::set<FileIdentity> identities_;
};

}  // namespace szl
