#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "types/type.h"

namespace szl {

inline constexpr size_t kMaxRecordSize = size_t{256} << 20;

// How a file divides into records.
enum class Framing : uint8_t { kLines, kCsv, kRecordio };

struct InputOptions {
  Framing framing = Framing::kLines;
  std::string encoding;  // An iconv name. If empty, bytes pass unchanged.
  // The input is a later part of a file, so its first bytes say nothing of how that was saved.
  bool starts_mid_file = false;

  // For kCsv: the tuples that a file's header must fit, and the separator if the user gave one.
  std::vector<const Type*> csv_row_types;
  std::optional<char> csv_delimiter;

  // Of each file, only the records numbered from `begin_record` up to `end_record` are given out.
  uint64_t begin_record = 0;
  uint64_t end_record = UINT64_MAX;

  // If not 0, exactly this many workers call Next until it returns false, and each is given the
  // same blocks in every run, in increasing order. The price: they wait for each other, and for a
  // pipe to fill a block.
  size_t repeatable_workers = 0;

  // Tests make these small, to put boundaries everywhere. A block should fit the L2 cache.
  size_t block_size = size_t{256} << 10;
  size_t max_record_size = kMaxRecordSize;
};

}  // namespace szl
