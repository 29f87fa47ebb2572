// What szl 1.1 saved about the logs that it had counted: samples of their content, but no inodes or
// times. A log stays here, with its samples hashed, until a file that holds it is found.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/digest.h"

namespace szl {

struct OldLog {
  // The XXH3 of the `size` bytes before `end`.
  struct Sample {
    uint64_t end = 0;
    uint64_t size = 0;
    uint64_t hash = 0;
  };

  std::string name;
  uint64_t offset = 0;
  Checksum head;
  std::vector<Sample> samples;  // In order. The last ends at `offset`.
  bool is_found = false;
};

struct OldLedger {
  // Nothing if the bytes are damaged.
  static std::optional<OldLedger> Parse(std::string_view bytes);

  bool IsSound() const;
  bool empty() const { return logs.empty() && whole_files.empty(); }

  std::vector<OldLog> logs;
  std::vector<uint64_t> whole_files;  // Hashes of the ends of files that were counted whole.
  int64_t upgraded_at = 0;            // No file that was made later is among them.
};

}  // namespace szl
