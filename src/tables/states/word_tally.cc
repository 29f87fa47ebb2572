#include "tables/states/word_tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <new>

#include "tables/states/word_sort.h"

namespace szl {
namespace {

// Calls `visit(word, count)` for each word of each tally.
template <class Visit>
void ForEachTallied(std::span<const WordTally> tallies, Visit visit) {
  for (const WordTally& tally : tallies) {
    for (const uint64_t word : tally.singles()) visit(word, 1);
    for (const auto& [word, count] : tally.counted()) visit(word, count);
  }
}

}  // namespace

size_t WordTally::AddEncoded(std::string_view value) {
  const size_t before = Memory();
  std::unique_ptr<SlotTable>& values = MakeExtras().encoded;
  if (!values) values = std::make_unique<SlotTable>(1);
  ++*values->FindOrAdd(value).payload;
  return Memory() - before;
}

void WordTally::Fold() {
  const std::span<uint64_t> words = singles();
  SortWords(words);
  std::span<const Counted> former = counted();
  std::vector<Counted> merged;
  size_t kept = 0;
  for (size_t at = 0; at < words.size();) {
    Counted run = {words[at], 0};
    for (; at < words.size() && words[at] == run.word; ++at) ++run.count;
    for (; !former.empty() && former[0].word <= run.word; former = former.subspan(1)) {
      if (former[0].word == run.word) {
        run.count += former[0].count;
      } else {
        merged.push_back(former[0]);
      }
    }
    if (run.count == 1) {
      words[kept++] = run.word;
    } else {
      merged.push_back(run);
    }
  }
  merged.insert(merged.end(), former.begin(), former.end());
  words_[kShape] -= words.size() - kept;
  if (!merged.empty()) MakeExtras().counted = std::move(merged);
}

std::span<const WordTally::Counted> WordTally::counted() const {
  return extras() == nullptr ? std::span<const Counted>() : extras()->counted;
}

SlotTable* WordTally::encoded() const {
  return extras() == nullptr ? nullptr : extras()->encoded.get();
}

uint64_t WordTally::Count() const {
  uint64_t count = size();
  for (const Counted& run : counted()) count += run.count;
  return count;
}

void WordTally::Release() {
  if (doublings() == 0) return;
  delete extras();
  std::free(array());
}

size_t WordTally::Memory() const {
  if (doublings() == 0) return 0;
  size_t bytes = (capacity() + 2) * sizeof(uint64_t);  // With what malloc adds.
  if (extras() != nullptr) bytes += sizeof(Extras) + extras()->counted.capacity() * sizeof(Counted);
  return encoded() == nullptr ? bytes : bytes + sizeof(SlotTable) + encoded()->Memory();
}

// A fold takes time for each counted word too, so the array must hold as many between two folds.
size_t WordTally::MakeRoom() {
  const size_t before = Memory();
  if (SeemsToRepeat()) Fold();
  if (2 * size() > capacity() || counted().size() > capacity()) Grow();
  return Memory() - before;
}

// A large array is moved by remapping its pages, which `new` could not do.
void WordTally::Grow() {
  const bool is_first = doublings() == 0;
  const uint64_t steps = is_first ? 2 : 1;
  auto* const larger = static_cast<uint64_t*>(
      std::realloc(is_first ? nullptr : array(), (capacity() << steps) * sizeof(uint64_t)));
  if (larger == nullptr) throw std::bad_alloc();
  if (is_first) {
    std::ranges::copy(singles(), larger);
    words_[kExtras] = 0;
  }
  words_[kArray] = std::bit_cast<uint64_t>(larger);
  words_[kShape] += steps << kDoublingsShift;
}

WordTally::Extras& WordTally::MakeExtras() {
  if (doublings() == 0) Grow();
  if (extras() == nullptr) words_[kExtras] = std::bit_cast<uint64_t>(new Extras);
  return *extras();
}

// If n words have d distinct values, about 32 n / d in a sample of 8 sqrt(n) repeat another.
bool WordTally::SeemsToRepeat() const {
  constexpr size_t kLeastFolded = 1024;
  constexpr ptrdiff_t kRepeatsIfEachComesTwice = 64;
  if (size() < kLeastFolded) return false;
  std::vector<uint64_t> sample(8 * static_cast<size_t>(std::sqrt(size())));
  const size_t stride = size() / sample.size();
  RandomBits random(size());
  for (size_t i = 0; i < sample.size(); ++i)
    sample[i] = array()[i * stride + random.Next() % stride];
  SortWords(sample);
  return std::ranges::ssize(std::ranges::unique(sample)) >= kRepeatsIfEachComesTwice;
}

// Each pass counts the words in equal parts of the range that holds the answer, and keeps one part.
uint64_t SelectWord(std::span<const WordTally> tallies, uint64_t rank) {
  constexpr uint64_t kFewWords = 1024;
  constexpr int kPartBits = 11;
  if (tallies.size() == 1 && tallies[0].counted().empty() && tallies[0].Count() <= kFewWords)
    return SelectAmongWords(tallies[0].singles(), rank);

  uint64_t least = UINT64_MAX;
  uint64_t greatest = 0;
  uint64_t candidates = 0;
  ForEachTallied(tallies, [&](uint64_t word, uint64_t count) {
    least = std::min(least, word);
    greatest = std::max(greatest, word);
    candidates += count;
  });
  uint64_t width = greatest - least;
  const uint64_t few = std::max(kFewWords, candidates / 64);
  while (candidates > few && width != 0) {
    const int shift = std::max(64 - std::countl_zero(width) - kPartBits, 0);
    std::array<uint64_t, size_t{1} << kPartBits> counts = {};
    ForEachTallied(tallies, [&](uint64_t word, uint64_t count) {
      if (word - least <= width) counts[(word - least) >> shift] += count;
    });
    uint64_t part = 0;
    for (; rank >= counts[part]; ++part) rank -= counts[part];
    candidates = counts[part];
    least += part << shift;
    width = std::min(width - (part << shift), (uint64_t{1} << shift) - 1);
  }
  if (width == 0) return least;

  std::vector<uint64_t> words;
  words.reserve(candidates);
  ForEachTallied(tallies, [&](uint64_t word, uint64_t count) {
    if (word - least <= width) words.insert(words.end(), count, word);
  });
  return SelectAmongWords(words, rank);
}

}  // namespace szl
