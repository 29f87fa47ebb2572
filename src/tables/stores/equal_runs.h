// Sorted and clustered input gives runs of emits with one key or one value, of which only the first
// needs looking up. Text counts as equal only at one address, as that of a dictionary is.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/value.h"

namespace szl {

// For the leaves of a batch. It has no branch on their values.
inline bool AreSurelyEqual(const Value* a, const Value* b, size_t leaves) {
  uint64_t difference = 0;
  for (size_t i = 0; i < leaves; ++i) {
    difference |= (a[i].word ^ b[i].word) | (a[i].extent ^ b[i].extent);
    asm("");  // There are few leaves, so a vector loop would only add its setting up.
  }
  return difference == 0;
}

// Whether a sample shows that a third of the rows, or more, repeat those leaves of the row before.
inline bool SeemToHaveRuns(std::span<const Value* const> rows, size_t first, size_t leaves) {
  constexpr size_t kSample = 12;
  size_t repeats = 0;
  for (size_t i = 1; i < std::min(rows.size(), kSample); ++i)
    repeats += AreSurelyEqual(rows[i - 1] + first, rows[i] + first, leaves) ? 1 : 0;
  return 3 * repeats >= kSample;
}

}  // namespace szl
