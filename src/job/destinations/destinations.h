#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "job/destinations/command_outputs.h"
#include "job/destinations/file_outputs.h"
#include "types/type.h"

namespace szl {

// The file() names of the predeclared tables. They mean our own descriptors, whatever those are.
inline constexpr std::string_view kStandardOutput = "/dev/stdout";
inline constexpr std::string_view kStandardError = "/dev/stderr";

// Everywhere that a program's direct output can go. For one thread at a time.
class Destinations {
 public:
  // No file() may be one of `inputs`, or of the files `reserved` for results.
  explicit Destinations(InputFiles inputs = InputFiles({}),
                        std::span<const std::string> reserved = {})
      : inputs_(std::move(inputs)), files_(inputs_, {reserved.begin(), reserved.end()}) {}

  // `name` is a path for kFile and a shell command for kProcess. The text may be held until Flush.
  Status Write(Destination kind, std::string_view name, std::string_view text);

  Status Flush();

  // Writes all that is held, and waits for the commands. Call it after a failure too.
  Status Close();

 private:
  Status WriteStandardOutput(std::string_view text);
  Status FlushStandardOutput();

  std::string standard_output_;
  size_t unflushed_bytes_ = 0;
  InputFiles inputs_;
  bool is_standard_output_checked_ = false;
  FileOutputs files_;
  CommandOutputs commands_;
};

}  // namespace szl
