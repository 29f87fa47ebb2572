#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace szl {

// Which of a table's rows are shown, and in what order: its `sort(...)` and `limit(...)` clauses.
struct Ranking {
  std::vector<std::string> sort;  // Names of columns, each after a `-` if its order is descending.
  std::optional<uint64_t> limit;
  std::vector<std::string> limit_by;  // If any: the limit is for each group of these columns.

  bool operator==(const Ranking&) const = default;
};

}  // namespace szl
