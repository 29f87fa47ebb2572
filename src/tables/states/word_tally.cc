#include "tables/states/word_tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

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

// If n words have d distinct values, about 32 n / d in a sample of 8 sqrt(n) repeat another.
bool SeemToRepeat(std::span<const uint64_t> words) {
  constexpr size_t kLeastFolded = 1000;
  constexpr ptrdiff_t kRepeatsIfEachComesTwice = 64;
  if (words.size() < kLeastFolded) return false;
  std::vector<uint64_t> sample(8 * static_cast<size_t>(std::sqrt(words.size())));
  const size_t stride = words.size() / sample.size();
  RandomBits random(words.size());
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = words[i * stride + random.Next() % stride];
  SortWords(sample);
  return std::ranges::ssize(std::ranges::unique(sample)) >= kRepeatsIfEachComesTwice;
}

}  // namespace

size_t WordTally::AddEncoded(std::string_view value) {
  const size_t before = Memory();
  std::unique_ptr<SlotTable>& values = Drain().encoded;
  if (!values) values = std::make_unique<SlotTable>(1);
  ++*values->FindOrAdd(value).payload;
  return Memory() - before;
}

void WordTally::Fold() {
  const std::span<uint64_t> words = singles();
  SortWords(words);
  if (extras() == nullptr && std::ranges::adjacent_find(words) == words.end()) return;
  Extras& own = extras() == nullptr ? Drain() : *extras();

  const std::span<uint64_t> sorted = own.singles();
  std::span<const Counted> former = own.counted;
  std::vector<Counted> merged;
  own.size = 0;
  for (size_t at = 0; at < sorted.size();) {
    Counted run = {sorted[at], 0};
    for (; at < sorted.size() && sorted[at] == run.word; ++at) ++run.count;
    for (; !former.empty() && former[0].word <= run.word; former = former.subspan(1)) {
      if (former[0].word == run.word) {
        run.count += former[0].count;
      } else {
        merged.push_back(former[0]);
      }
    }
    if (run.count == 1) {
      sorted[own.size++] = run.word;
    } else {
      merged.push_back(run);
    }
  }
  merged.insert(merged.end(), former.begin(), former.end());
  own.counted = std::move(merged);
}

uint64_t WordTally::Count() const {
  uint64_t count = singles().size();
  for (const Counted& run : counted()) count += run.count;
  return count;
}

size_t WordTally::Memory() const {
  constexpr size_t kMallocOverhead = 32;
  if (extras() == nullptr) return 0;
  const size_t bytes = sizeof(Extras) + kMallocOverhead + extras()->array.bytes() +
                       extras()->counted.capacity() * sizeof(Counted);
  return encoded() == nullptr ? bytes : bytes + sizeof(SlotTable) + encoded()->Memory();
}

size_t WordTally::MakeRoom(Pool& pool) {
  constexpr size_t kSmallBuffer = 8;
  constexpr size_t kLargeBuffer = 32;
  if (capacity() == kLargeBuffer) {
    const size_t before = Memory();
    Drain();
    return Memory() - before;
  }

  const size_t larger = capacity() == kSmallBuffer ? kLargeBuffer : kSmallBuffer;
  uint64_t* const room = larger == kSmallBuffer && pool.free_ != nullptr
                             ? std::exchange(pool.free_, std::bit_cast<uint64_t*>(*pool.free_))
                             : pool.arena_.Take(larger);
  uint64_t* const former = buffer();
  std::copy_n(former, size(), room);
  if (capacity() == kSmallBuffer)
    *former = std::bit_cast<uint64_t>(std::exchange(pool.free_, former));
  if (is_in_place()) words_[kExtras] = 0;
  words_[kBuffer] = std::bit_cast<uint64_t>(room);
  SetShape(size(), larger);
  return 0;
}

WordTally::Extras& WordTally::Drain() {
  std::unique_ptr<Extras> made = extras() == nullptr ? std::make_unique<Extras>() : nullptr;
  Extras& own = made ? *made : *extras();
  if (const size_t room = own.array.size(); own.size + size() > room) {
    if (SeemToRepeat(own.singles())) Fold();
    // A fold takes time for each counted word too, so the array must hold as many between two
    // folds.
    if (2 * own.size + size() > room || own.counted.size() > room)
      own.array.Resize(std::max(2 * room, own.size + size()));
  }
  std::copy_n(buffer(), size(), own.array.data() + own.size);
  own.size += size();
  // The extras take the place of a buffer that was in the state.
  if (is_in_place()) words_[kBuffer] = 0;
  SetShape(0, is_in_place() ? 0 : capacity());
  if (made) words_[kExtras] = std::bit_cast<uint64_t>(made.release());
  return *extras();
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
