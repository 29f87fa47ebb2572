#include "tables/states/word_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numeric>
#include <utility>

namespace szl {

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

}  // namespace szl
