#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"

namespace szl {

// An open file, unbuffered, whose errors carry its name.
class File {
 public:
  // Takes ownership of `descriptor`.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  ~File();

  // For reading; "-" is standard input.
  static Result<File> Open(const std::string& path);
  static Result<File> StandardOutput();
  // A file in `folder` that has no name there, and so cannot outlive the process.
  static Result<File> Temporary(const std::string& folder);

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }

  // The next `size` bytes, or fewer if the file ends first.
  Result<std::string> Read(uint64_t size);
  // The same at `offset` of a regular file. Any threads may call it at once.
  Result<std::string> ReadAt(uint64_t offset, uint64_t size) const;
  Status Write(std::string_view bytes);

  // Whether ReadAt can read all that Read would, which it cannot of a pipe.
  bool IsAtStartOfRegularFile() const;

 private:
  int descriptor_;
  std::string name_;
};

}  // namespace szl
