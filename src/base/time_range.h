#pragma once

#include <cstdint>

namespace szl {

// The times from `since` up to, but not including, `until`, in microseconds since 1970.
struct TimeRange {
  bool Overlaps(const TimeRange& other) const { return since < other.until && other.since < until; }
  bool operator==(const TimeRange&) const = default;

  uint64_t since = 0;
  uint64_t until = UINT64_MAX;
};

}  // namespace szl
