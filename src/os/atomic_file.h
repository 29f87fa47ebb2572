#pragma once

#include <functional>
#include <string>
#include <utility>

#include "base/status.h"
#include "os/file.h"

namespace szl {

// New contents for a path, which keeps its old contents until Commit() succeeds. If the process
// dies or the object is dropped first, nothing is left behind.
class AtomicFile {
 public:
  // Follows symbolic links and keeps permissions. A device, a pipe or "-" (standard output) cannot
  // be replaced, and is written as it is.
  static Result<AtomicFile> Create(const std::string& path);

  // For a target that is no file. `publish` is given `draft` when that is complete.
  AtomicFile(File draft, std::function<Status(const File&)> publish)
      : file_(std::move(draft)), publish_(std::move(publish)) {}

  AtomicFile(AtomicFile&& other) noexcept
      : file_(std::move(other.file_)),
        publish_(std::move(other.publish_)),
        target_(std::move(other.target_)),
        draft_(std::exchange(other.draft_, {})),
        must_overwrite_(other.must_overwrite_) {}
  ~AtomicFile();

  File& file() { return file_; }

  // Makes the contents durable and puts them in place.
  Status Commit();

 private:
  AtomicFile(File file, std::string target, std::string draft)
      : file_(std::move(file)), target_(std::move(target)), draft_(std::move(draft)) {}

  Status PutInPlace();
  Status Overwrite();

  File file_;
  std::function<Status(const File&)> publish_;
  std::string target_;           // Empty if `file_` is the target itself.
  std::string draft_;            // The name that `file_` has for now; empty while it has none.
  bool must_overwrite_ = false;  // `file_` is not in the target's folder.
};

}  // namespace szl
