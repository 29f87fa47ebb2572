#include "tables/states/word_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <utility>

namespace szl {
namespace {

// Moves the words below `limit` to the front, and counts them. Every word is swapped, since half of
// all branches on the comparison would be mispredicted.
size_t MoveLessToFront(std::span<uint64_t> words, uint64_t limit) {
  size_t less = 0;
  for (uint64_t& word : words) {
    const uint64_t moved = std::exchange(word, words[less]);
    words[less] = moved;
    less += moved < limit ? 1 : 0;
  }
  return less;
}

}  // namespace

void SortWords(std::span<uint64_t> words) {
  constexpr size_t kFewWords = 256;
  constexpr int kDigitBits = 11;
  constexpr size_t kDigits = size_t{1} << kDigitBits;

  if (words.size() <= kFewWords) return std::sort(words.begin(), words.end());
  uint64_t least = words[0];
  uint64_t greatest = words[0];
  uint64_t varying = 0;
  for (const uint64_t word : words) {
    least = std::min(least, word);
    greatest = std::max(greatest, word);
    varying |= word ^ words[0];
  }

  const auto scratch = std::make_unique_for_overwrite<uint64_t[]>(words.size());
  std::span<uint64_t> from = words;
  std::span<uint64_t> to(scratch.get(), words.size());
  const int end = 64 - std::countl_zero(greatest - least);
  for (int shift = std::countr_zero(varying); shift < end; shift += kDigitBits) {
    const auto digit = [&](uint64_t word) { return ((word - least) >> shift) % kDigits; };
    std::array<size_t, kDigits> places = {};
    for (const uint64_t word : from) ++places[digit(word)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});
    for (const uint64_t word : from) to[places[digit(word)]++] = word;
    std::swap(from, to);
  }
  if (from.data() != words.data()) std::ranges::copy(from, words.begin());
}

// Quickselect. If its pivots keep being poor, the library's own takes over, which has a bound.
uint64_t SelectAmongWords(std::span<uint64_t> words, size_t rank) {
  for (auto rounds = 2 * std::bit_width(words.size()); rounds > 0; --rounds) {
    if (rank == 0) return std::ranges::min(words);
    if (rank + 1 == words.size()) return std::ranges::max(words);
    const auto [low, high] =
        std::pair(std::min(words.front(), words.back()), std::max(words.front(), words.back()));
    const uint64_t pivot = std::clamp(words[words.size() / 2], low, high);
    size_t split = MoveLessToFront(words, pivot);
    if (split == 0) {
      // The pivot is the least. Those equal to it go first, or no word would be dropped.
      split = pivot == UINT64_MAX ? words.size() : MoveLessToFront(words, pivot + 1);
      if (rank < split) return pivot;
    }
    words = rank < split ? words.first(split) : words.subspan(split);
    rank -= rank < split ? 0 : split;
  }
  std::ranges::nth_element(words, words.begin() + static_cast<ptrdiff_t>(rank));
  return words[rank];
}

}  // namespace szl
