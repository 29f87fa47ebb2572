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
    const auto visit_singles = [&](std::span<const uint64_t> words) {
      for (const uint64_t word : words) visit(word, 1);
    };
    tally.ForEachBuffer(visit_singles);
    if (tally.extras() == nullptr) continue;
    visit_singles(tally.extras()->singles());
    for (const auto& [word, count] : tally.extras()->counted) visit(word, count);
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

uint64_t* WordTally::Pool::Take(size_t capacity) {
  uint64_t*& free = capacity == kSmallBuffer ? free_small_ : free_large_;
  if (free != nullptr) return std::exchange(free, std::bit_cast<uint64_t*>(*free));
  return arena_.Take(capacity == kSmallBuffer ? capacity : capacity + 1);
}

void WordTally::Pool::GiveBack(uint64_t* buffer, size_t capacity) {
  uint64_t*& free = capacity == kSmallBuffer ? free_small_ : free_large_;
  *buffer = std::bit_cast<uint64_t>(std::exchange(free, buffer));
}

void WordTally::Extras::Fold() {
  const std::span<uint64_t> words = singles();
  SortWords(words);
  std::span<const Counted> former = counted;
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
  size = kept;
  counted = std::move(merged);
}

void WordTally::Extras::Append(std::span<const uint64_t> words) {
  if (const size_t room = array.size(); size + words.size() > room) {
    if (SeemToRepeat(singles())) Fold();
    // A fold takes time for each counted word too, so the array must hold as many between two.
    if (2 * size + words.size() > room || counted.size() > room)
      array.Resize(std::max(2 * room, size + words.size()));
  }
  std::ranges::copy(words, array.data() + size);
  size += words.size();
}

size_t WordTally::Extras::Memory() const {
  constexpr size_t kMallocOverhead = 32;
  const size_t bytes =
      sizeof *this + kMallocOverhead + array.bytes() + counted.capacity() * sizeof(Counted);
  return encoded == nullptr ? bytes : bytes + sizeof(SlotTable) + encoded->Memory();
}

size_t WordTally::AddEncoded(std::string_view value, Pool& pool) {
  const size_t before = Memory();
  if (is_in_place()) MoveToLargerBuffer(pool);
  std::unique_ptr<SlotTable>& values = Drain(pool).encoded;
  if (!values) values = std::make_unique<SlotTable>(1);
  ++*values->FindOrAdd(value).payload;
  return Memory() - before;
}

uint64_t WordTally::Count() const {
  uint64_t count = size() + full_buffers() * kLargeBuffer;
  if (extras() == nullptr) return count;
  for (const Counted& run : extras()->counted) count += run.count;
  return count + extras()->size;
}

// A tally with extras has no chain.
const WordTally::Extras& WordTally::Fold() {
  extras()->Append({buffer(), size()});
  SetShape(0, 0, capacity());
  extras()->Fold();
  return *extras();
}

size_t WordTally::MakeRoom(Pool& pool) {
  const size_t before = Memory();
  if (capacity() != kLargeBuffer) {
    MoveToLargerBuffer(pool);
  } else if (extras() != nullptr || full_buffers() + 1 == kLongestChain) {
    Drain(pool);
  } else {
    uint64_t* const next = pool.Take(kLargeBuffer);
    next[kLargeBuffer] = std::exchange(words_[kBuffer], std::bit_cast<uint64_t>(next));
    SetShape(0, full_buffers() + 1, kLargeBuffer);
  }
  return Memory() - before;
}

void WordTally::MoveToLargerBuffer(Pool& pool) {
  const size_t larger = is_in_place() ? kSmallBuffer : kLargeBuffer;
  uint64_t* const room = pool.Take(larger);
  std::copy_n(buffer(), size(), room);
  if (is_in_place()) {
    words_[kExtras] = 0;
  } else {
    pool.GiveBack(buffer(), kSmallBuffer);
  }
  words_[kBuffer] = std::bit_cast<uint64_t>(room);
  SetShape(size(), 0, larger);
}

WordTally::Extras& WordTally::Drain(Pool& pool) {
  if (extras() == nullptr)
    words_[kExtras] = std::bit_cast<uint64_t>(new Extras{ZeroedWords(Count())});
  ForEachBuffer([&](std::span<const uint64_t> words) { extras()->Append(words); });
  uint64_t* full = buffer();
  for (size_t left = full_buffers(); left > 0; --left) {
    full = std::bit_cast<uint64_t*>(full[kLargeBuffer]);
    pool.GiveBack(full, kLargeBuffer);
  }
  SetShape(0, 0, capacity());
  return *extras();
}

// Each pass counts the words in equal parts of the range that holds the answer, and keeps one part.
uint64_t SelectWord(std::span<const WordTally> tallies, uint64_t count, uint64_t rank) {
  constexpr uint64_t kFewWords = 1024;
  constexpr int kPartBits = 11;
  if (count <= kFewWords) {
    std::array<uint64_t, kFewWords> words;
    uint64_t* end = words.data();
    ForEachTallied(tallies,
                   [&](uint64_t word, uint64_t times) { end = std::fill_n(end, times, word); });
    return SelectAmongWords({words.data(), end}, rank);
  }

  uint64_t least = UINT64_MAX;
  uint64_t greatest = 0;
  ForEachTallied(tallies, [&](uint64_t word, uint64_t) {
    least = std::min(least, word);
    greatest = std::max(greatest, word);
  });
  uint64_t candidates = count;
  uint64_t width = greatest - least;
  const uint64_t few = std::max(kFewWords, candidates / 64);
  while (candidates > few && width != 0) {
    const int shift = std::max(64 - std::countl_zero(width) - kPartBits, 0);
    std::array<uint64_t, size_t{1} << kPartBits> counts = {};
    ForEachTallied(tallies, [&](uint64_t word, uint64_t times) {
      if (word - least <= width) counts[(word - least) >> shift] += times;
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
  ForEachTallied(tallies, [&](uint64_t word, uint64_t times) {
    if (word - least <= width) words.insert(words.end(), times, word);
  });
  return SelectAmongWords(words, rank);
}

}  // namespace szl
