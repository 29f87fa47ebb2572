#pragma once

#include <mutex>
#include <set>
#include <string>

#include "base/url.h"
#include "os/file.h"

namespace szl {

// Regular files, each known by all its names and links. Any thread may call it.
class FileSet {
 public:
  // Does nothing unless the path is a URL or names a regular file. "-" is an ordinary name.
  void Add(const std::string& path) {
    if (IsUrl(path)) {
      const std::lock_guard lock(mutex_);
      urls_.insert(path);
      return;
    }
    const Result<FileInfo> info = InfoOf(path == kStandardInputPath ? "./-" : path);
    if (!info.ok() || !info->is_regular()) return;
    const std::lock_guard lock(mutex_);
    identities_.insert(info->identity);
  }

  bool Contains(FileIdentity identity) const {
    const std::lock_guard lock(mutex_);
    return identities_.contains(identity);
  }

  bool ContainsUrl(const std::string& url) const {
    const std::lock_guard lock(mutex_);
    return urls_.contains(url);
  }

 private:
  mutable std::mutex mutex_;
  std::set<FileIdentity> identities_;
  std::set<std::string> urls_;
};

}  // namespace szl
