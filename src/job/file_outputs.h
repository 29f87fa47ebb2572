// The files of file() tables. There may be far more of them than a process can keep open, so only
// the first few stay open. Text for the others gathers in memory, and is appended in batches.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <sys/types.h>

#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "job/input_files.h"

namespace szl {

class FileOutputs {
 public:
  explicit FileOutputs(InputFiles inputs) : inputs_(std::move(inputs)) {}
  FileOutputs(const FileOutputs&) = delete;
  FileOutputs& operator=(const FileOutputs&) = delete;
  ~FileOutputs();

  // The first write to a file empties it, so that to an input fails.
  Status Write(std::string_view name, std::string_view text);

  // Brings the files that are open up to date, for anyone who is watching them.
  Status FlushOpenFiles();

  Status Close();

 private:
  struct File {
    std::string name;
    int descriptor = -1;
    std::string pending;
  };

  Result<File*> Create(const std::string& name);
  Status Flush(File& file);
  Status FlushAll();

  InputFiles inputs_;
  std::deque<File> files_;
  std::vector<File*> open_;
  absl::flat_hash_map<std::string, File*> by_name_;
  absl::flat_hash_map<std::pair<dev_t, ino_t>, File*> by_identity_;  // "a" is also "./a".
  size_t pending_bytes_ = 0;
};

}  // namespace szl
