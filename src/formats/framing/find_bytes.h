// Finds every line end in a block at once. A loop that calls memchr for each line mispredicts its
// length each time; this one turns 64 bytes into a bit mask and writes out the set bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "simd/dispatch.h"

namespace szl {

inline constexpr size_t kFindWindow = 4096;

// With room for the few entries that vector code writes past the last.
using FoundOffsets = std::array<uint16_t, kFindWindow + simd::kChunkSize>;

// Stores the offset of each `a` or `b` in at most kFindWindow bytes of padded text, and returns how
// many.
size_t FindBytes(std::string_view window, char a, char b, FoundOffsets& found,
                 simd::Level level = simd::kLevel);

uint64_t CountByte(std::string_view text, char byte);

// Windows end on a cache line boundary, so that the next window's chunks are aligned.
inline std::string_view FindWindowAt(std::string_view text, size_t base) {
  const auto address = reinterpret_cast<uintptr_t>(text.data() + base);
  return text.substr(base, kFindWindow - address % simd::kChunkSize);
}

// Calls visit(base, offsets) for each window of `text`, whose matches are at base + offsets[i].
template <class Visit>
void ForEachFindWindow(std::string_view text, char a, char b, Visit visit) {
  FoundOffsets found;
  for (size_t base = 0, size = 0; base < text.size(); base += size) {
    size = FindWindowAt(text, base).size();
    const size_t count = FindBytes(text.substr(base, size), a, b, found);
    visit(base, std::span<const uint16_t>(found.data(), count));
  }
}

}  // namespace szl
