// A radix sort from the first byte on. It looks at keys through a window of eight bytes, which for
// a long key is cached in the slot, so that the key itself is visited once in eight bytes.
//
// Real keys share prefixes and use few of a byte's values, so each pass first finds which bits of
// the window vary at all. It skips the bytes that do not, and takes two bytes at once if their
// varying bits fit one digit, as those of decimal digits and of letters do.
#include "tables/stores/slot_sort.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "os/thread.h"
#include "tables/stores/slot.h"

namespace szl {
namespace {

constexpr int kMaxDigitBits = 11;
constexpr size_t kFewSlots = 16;
// A range that fits in this many words is split through scratch space, and a larger one in place.
constexpr size_t kMostScratchWords = size_t{1} << 16;

// The bits of a window that one pass sorts by.
class Digit {
 public:
  Digit(uint64_t varying, size_t slots) {
    const auto width_at = [&](int shift) {
      return 8 - std::countl_zero<uint8_t>(varying >> shift);
    };
    first_shift_ = (63 - std::countl_zero(varying)) / 8 * 8;
    first_bits_ = width_at(first_shift_);
    if (first_shift_ == 0) return;
    second_shift_ = first_shift_ - 8;
    second_bits_ = width_at(second_shift_);
    if (first_bits_ + second_bits_ > kMaxDigitBits || values() > 8 * slots) second_bits_ = 0;
  }

  size_t values() const { return size_t{1} << (first_bits_ + second_bits_); }

  size_t Of(uint64_t window) const {
    const auto low = [](uint64_t word, int bits) { return word & ((1U << bits) - 1); };
    return low(window >> first_shift_, first_bits_) << second_bits_ |
           low(window >> second_shift_, second_bits_);
  }

 private:
  int first_shift_ = 0;
  int first_bits_ = 0;
  int second_shift_ = 0;
  int second_bits_ = 0;
};

// Slots whose keys agree before `offset`, where their window starts.
struct SlotRange {
  size_t size() const { return end - begin; }

  size_t begin;
  size_t end;
  size_t offset;
};

class SlotSorter {
 public:
  SlotSorter(uint64_t* slots, size_t count, size_t stride)
      : slots_(slots),
        stride_(stride),
        scratch_(std::min(count * stride, std::max(kMostScratchWords, kFewSlots * stride))) {}

  // Splits the slots until no range has more than `most`, and returns those left to sort, in order.
  std::vector<SlotRange> Start(size_t count, size_t most) {
    const SlotRange all = {0, count, 0};
    end_ = count;
    LoadWindows(all);
    std::vector<SlotRange> left;
    for (pending_ = {all}; !pending_.empty();) {
      if (pending_.back().size() > most) {
        SplitNext();
      } else {
        left.push_back(pending_.back());
        pending_.pop_back();
      }
    }
    return left;
  }

  // `ranges` are neighbours among those that Start gave.
  void Finish(std::span<const SlotRange> ranges) {
    end_ = ranges.back().end;
    for (pending_.assign(ranges.rbegin(), ranges.rend()); !pending_.empty();) SplitNext();
  }

 private:
  using Range = SlotRange;

  void SplitNext() {
    const Range range = pending_.back();
    pending_.pop_back();
    range.size() <= kFewSlots ? SortFew(range) : Split(range);
  }

  Slot At(size_t index) const { return Slot(slots_ + index * stride_); }

  // Two keys differ before either ends, so what follows the end (zeros, a tag) never decides.
  static uint64_t Window(Slot slot, size_t offset) {
    return __builtin_bswap64(slot.words()[offset != 0 && !slot.is_long()]);
  }

  void LoadWindows(const Range& range) const {
    for (size_t i = range.begin; i < range.end; ++i) {
      if (constexpr size_t kAhead = 16; i + kAhead < end_) At(i + kAhead).PrefetchKey();
      const Slot slot = At(i);
      if (!slot.is_long()) continue;
      const std::string_view window = slot.key().substr(range.offset, sizeof(uint64_t));
      slot.words()[0] = static_cast<uint64_t>(LoadShort(window.data(), window.size()));
    }
  }

  // Moves the window on until the slots differ in it, and returns the bits in which they do.
  uint64_t FindVaryingBits(Range& range) const {
    while (true) {
      const uint64_t first = Window(At(range.begin), range.offset);
      uint64_t varying = 0;
      for (size_t i = range.begin; i < range.end; ++i)
        varying |= Window(At(i), range.offset) ^ first;
      if (varying != 0) return varying;
      range.offset += sizeof(uint64_t);
      LoadWindows(range);
    }
  }

  void Split(Range range) {
    const Digit digit(FindVaryingBits(range), range.size());
    const auto digit_at = [&](size_t i) { return digit.Of(Window(At(i), range.offset)); };

    std::fill_n(places_.begin(), digit.values(), 0);
    for (size_t i = range.begin; i < range.end; ++i) ++places_[digit_at(i)];
    for (size_t value = digit.values(), end = range.size(); value-- > 0; end = places_[value]) {
      const size_t size = places_[value];
      ends_[value] = end;
      places_[value] = end - size;
      if (size > 1) pending_.push_back({range.begin + end - size, range.begin + end, range.offset});
    }
    if (range.size() * stride_ > scratch_.size()) return SplitInPlace(range, digit);
    for (size_t i = range.begin; i < range.end; ++i) MoveToScratch(i, places_[digit_at(i)]++);
    CopyBack(range);
  }

  // Each swap sends one slot home. The slot that it brings back waits for the next sweep, so that
  // no swap depends on the one before.
  void SplitInPlace(const Range& range, const Digit& digit) {
    for (size_t left = range.size(); left > 0;) {
      for (size_t value = 0; value < digit.values(); ++value) {
        left -= ends_[value] - places_[value];
        for (size_t i = places_[value], end = ends_[value]; i < end; ++i) {
          const Slot slot = At(range.begin + i);
          uint64_t* home =
              At(range.begin + places_[digit.Of(Window(slot, range.offset))]++).words();
          __builtin_prefetch(home + 16, 1);
          Swap(slot.words(), home);
        }
      }
    }
  }

  // A slot's place is the number of smaller ones, which can be counted without a branch.
  void SortFew(Range range) {
    FindVaryingBits(range);
    std::array<uint64_t, kFewSlots> windows;
    for (size_t i = 0; i < range.size(); ++i)
      windows[i] = Window(At(range.begin + i), range.offset);

    std::array<uint8_t, kFewSlots> sharing = {};  // How many slots have the window of each place.
    for (size_t i = 0; i < range.size(); ++i) {
      size_t place = 0;
      for (size_t j = 0; j < range.size(); ++j) place += windows[j] < windows[i];
      MoveToScratch(range.begin + i, place + sharing[place]++);
    }
    CopyBack(range);
    for (size_t place = range.size(); place-- > 0;) {
      const size_t begin = range.begin + place;
      if (sharing[place] > 1) pending_.push_back({begin, begin + sharing[place], range.offset});
    }
  }

  void Swap(uint64_t* a, uint64_t* b) const {
    for (size_t i = 0, stride = stride_; i < stride; ++i) {
      std::swap(a[i], b[i]);
      asm("");  // As in Slot::CopyTo.
    }
  }

  void MoveToScratch(size_t from, size_t place) {
    At(from).CopyTo(&scratch_[place * stride_], stride_);
  }

  void CopyBack(const Range& range) const {
    std::copy_n(scratch_.data(), range.size() * stride_, At(range.begin).words());
  }

  uint64_t* const slots_;
  const size_t stride_;
  size_t end_ = 0;  // Slots from here on may be another thread's.
  std::vector<uint64_t> scratch_;
  // Not recursion, which long keys could make deep. The first range is on top, so that the keys
  // that are prefetched beyond the end of one are those of the next.
  std::vector<Range> pending_;
  // For each value of a digit, within a range: where its next slot goes, and where its slots end.
  std::array<size_t, size_t{1} << kMaxDigitBits> places_;
  std::array<size_t, size_t{1} << kMaxDigitBits> ends_;
};

}  // namespace

void SortSlots(uint64_t* slots, size_t count, size_t stride, int threads) {
  if (count < 2) return;
  constexpr size_t kFewestForThreads = size_t{1} << 16;
  const size_t share = threads == 1 || count < kFewestForThreads ? 0 : count / threads / 8;
  const std::vector<SlotRange> ranges = SlotSorter(slots, count, stride).Start(count, share);
  if (ranges.empty()) return;

  std::mutex mutex;
  auto next = ranges.begin();
  const auto take_share = [&] {
    const std::lock_guard lock(mutex);
    const auto first = next;
    while (next != ranges.end() && next->end - first->begin <= share) ++next;
    return std::span(first, next);
  };
  OnThreads(threads, [&] {
    SlotSorter sorter(slots, count, stride);
    for (auto taken = take_share(); !taken.empty(); taken = take_share()) sorter.Finish(taken);
  });
}

}  // namespace szl
