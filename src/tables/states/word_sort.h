#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace szl {

// A radix sort over only the bits in which the words differ: for latencies, one to three passes.
void SortWords(std::span<uint64_t> words);

// The word that has `rank` others before it. It reorders them.
uint64_t SelectAmongWords(std::span<uint64_t> words, size_t rank);

}  // namespace szl
