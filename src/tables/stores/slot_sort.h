#pragma once

#include <cstddef>
#include <cstdint>

namespace szl {

// Sorts `count` slots of `stride` words by their keys, of which none is a prefix of another. Long
// keys lose their hashes.
void SortSlots(uint64_t* slots, size_t count, size_t stride, int threads = 1);

}  // namespace szl
