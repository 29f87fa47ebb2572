#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "os/file.h"
#include "results/results.h"
#include "types/type.h"

namespace szl {

// The output of `szl map`. Any threads may call it at once.
class StateLineWriter {
 public:
  // `input` and `offset` say which part of the whole job this map reads. Collections and deferred
  // output of different maps are put in that order: by the bytes of `input`, then by `offset`.
  StateLineWriter(File out, std::string_view input, uint64_t offset);

  // Every table, with a line that only declares it if it is empty, and then the lineage.
  Status Write(const Results& results);

  // Part of one table, which is `place`th among the program's.
  Status WriteTable(const ResultTable& table, size_t place, int threads);

  // Bytes for the file or command `name`, to take effect in ReplayOutput. Call in input order, with
  // the output of whole emits, and many at a time since each call makes a line.
  Status WriteOutput(Destination destination, std::string_view name, std::string_view bytes);

 private:
  Status WriteLines(std::string_view lines);

  std::mutex mutex_;
  File out_;
  std::string origin_;
  uint64_t outputs_written_ = 0;
};

}  // namespace szl
