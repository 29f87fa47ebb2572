#pragma once

#include <sys/types.h>

#include <set>
#include <span>
#include <string>
#include <utility>

#include "base/status.h"

namespace szl {

// The regular files that a command reads, so that none of its outputs replaces one.
class InputFiles {
 public:
  // The path `-` is standard input.
  explicit InputFiles(std::span<const std::string> paths);

  // By whatever name or link.
  bool Contains(const std::string& path) const;
  // Fails if `output` is one of them.
  Status Protect(const std::string& output) const;

 private:
  std::set<std::pair<dev_t, ino_t>> identities_;
};

}  // namespace szl
