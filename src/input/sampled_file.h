#pragma once

#include <memory>
#include <optional>
#include <string>

#include "input/file_reader.h"

namespace szl {

// An input that can be opened afresh as often as need be, even if it is a pipe.
class SampledFile {
 public:
  // For a pipe, `options` keep the bytes that were taken from it, so that the job still reads them.
  static Result<SampledFile> Of(const std::string& path, InputOptions& options);

  Result<std::shared_ptr<FileReader>> Open(const InputOptions& options) const;

  // For a format that cannot be read from its start alone.
  Status KeepWhole(InputOptions& options);

  const std::string& path() const { return path_; }
  // For messages.
  std::string name() const { return path_ == kStandardInputPath ? "standard input" : path_; }

 private:
  explicit SampledFile(std::string path) : path_(std::move(path)) {}

  Status Keep(std::string_view start);

  std::string path_;
  std::optional<File> copy_;  // Of the start of a pipe, or of standard input.
  bool is_whole_ = false;     // Whether that is all of it.
};

}  // namespace szl
