#pragma once

#include <cstdint>
#include <span>

namespace szl {

// A radix sort over only the bits in which the words differ: for latencies, one to three passes.
void SortWords(std::span<uint64_t> words);

}  // namespace szl
