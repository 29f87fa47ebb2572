// The sketch behind `quantile`, `stats` and `approx_percentile`.
//
// Elements are kept in levels, and one at level h stands for 2^h emits. When a level reaches its
// capacity k it is sorted, and every other element moves up (Manku, Rajagopalan and Lindsay). That
// shifts any rank by at most 2^h, and happens at most n / (k 2^h) times in n emits, so each level
// that has ever filled adds at most n / k to the error: for certain, and however states are merged.
// Taking the odd and the even elements in turn makes most of that cancel.
#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include "tables/packing.h"
#include "tables/public_names.h"
#include "tables/states/word_sort.h"

namespace szl {

// Numbers are kept as words that sort as they do.
struct NumberItems {
  using Item = uint64_t;

  Item Get(SzlDecoder& in) const { return GetOrdered(type.kind, in); }
  void Put(Item item, SzlEncoder& out) const { PutOrdered(type.kind, item, out); }

  static void Sort(std::vector<Item>& items) { SortWords(items); }
  static size_t ExtraBytes(Item /*item*/) { return 0; }

  const SzlType& type;
};

// Anything else is kept encoded.
struct EncodedItems {
  using Item = std::string;

  Item Get(SzlDecoder& in) const { return Item(in.GetEncoded(type)); }
  static void Put(const Item& item, SzlEncoder& out) { out.PutEncoded(item); }
  static void Sort(std::vector<Item>& items) { std::ranges::sort(items); }
  static size_t ExtraBytes(const Item& item) { return item.size(); }

  const SzlType& type;
};

template <class Items>
class QuantileSketch {
 public:
  using Item = Items::Item;

  // It is to give the items at `steps` equal steps of rank.
  QuantileSketch(Items items, size_t steps) : items_(items), steps_(steps) {}

  void Add(Item item) {
    other_bytes_ += Items::ExtraBytes(item);
    recent_.push_back(std::move(item));
    if (recent_.size() == capacity()) [[unlikely]] {
      CompactRecent();
    }
  }

  __uint128_t Count() const {
    __uint128_t count = recent_.size();
    for (size_t i = 0; upper_ && i < upper_->levels.size(); ++i) {
      count += __uint128_t{upper_->levels[i].size()} << (i + 1);
    }
    return count;
  }

  void Flush(SzlEncoder& out) {
    Items::Sort(recent_);
    PutItems(recent_, out);
    out.PutUint(upper_ ? upper_->levels.size() : 0);
    if (!upper_) return;
    items_.Put(upper_->least, out);
    items_.Put(upper_->greatest, out);
    out.PutUint(upper_->takes_odd);
    for (const Level& level : upper_->levels) PutItems(level, out);
  }

  void Merge(SzlDecoder& in) {
    for (Item& item : GetItems(in)) Add(std::move(item));
    const uint64_t levels = in.GetUint();
    if (levels > kMaxLevels) in.Fail();
    if (levels == 0 || !in.ok()) return;

    const Item least = items_.Get(in);
    Widen(least, items_.Get(in));
    upper_->takes_odd ^= in.GetUint();
    for (size_t height = 1; height <= levels; ++height) MergeInto(height, GetItems(in));
    if (Count() > kMaxCount) in.Fail();
    if (in.ok()) CompactUpperLevels();
  }

  // Calls `visit(step, item)` for steps from 0, the least item, to the greatest.
  template <class Visit>
  void ForEachStep(Visit visit) {
    ForEachStep(std::views::iota(size_t{0}, steps_ + 1), steps_, visit);
  }

  // The same for only the `wanted` steps, which ascend, on a scale of 0 to `last_step`.
  template <class Steps, class Visit>
  void ForEachStep(const Steps& wanted, size_t last_step, Visit visit) {
    const std::vector<Weighted> sorted = AllInOrder();
    if (sorted.empty()) return;
    const __uint128_t count = Count();
    auto next = sorted.begin();
    uint64_t rank = next->weight;
    for (const size_t step : wanted) {
      while (__uint128_t{rank} * last_step < count * step) rank += (++next)->weight;
      const Item* item = next->item;
      if (upper_ && step == 0) item = &std::min(*item, upper_->least);
      if (upper_ && step == last_step) item = &std::max(*item, upper_->greatest);
      visit(step, *item);
    }
  }

  void Clear() {
    recent_.clear();
    upper_.reset();
    other_bytes_ = 0;
  }

  // Beyond its own size.
  size_t Memory() const { return recent_.capacity() * sizeof(Item) + other_bytes_; }

 private:
  static constexpr size_t kMinCapacity = 4096;
  static constexpr size_t kCapacityPerStep = 80;
  static constexpr int kMaxLevels = 48;
  static constexpr uint64_t kMaxCount = uint64_t{1} << 58;

  using Level = std::vector<Item>;

  // What a key needs only once level 0 has filled.
  struct Upper {
    Item least;  // Of all that has left level 0.
    Item greatest;
    uint64_t takes_odd = 0;     // A bit for each level: which half moves up next.
    std::vector<Level> levels;  // From level 1. Each is sorted.
  };

  struct Weighted {
    const Item* item;
    uint64_t weight;
  };

  size_t capacity() const { return std::max(kMinCapacity, kCapacityPerStep * steps_); }

  void CompactRecent() {
    Items::Sort(recent_);
    Widen(recent_.front(), recent_.back());
    MergeInto(1, TakeHalf(recent_, 0));
    CompactUpperLevels();
  }

  void CompactUpperLevels() {
    for (size_t height = 1; height <= upper_->levels.size(); ++height) {
      Level& level = upper_->levels[height - 1];
      if (level.size() < capacity()) continue;
      Level half = TakeHalf(level, height);
      level.shrink_to_fit();
      MergeInto(height + 1, std::move(half));
    }
    other_bytes_ = sizeof(Upper) + ExtraBytes(recent_);
    for (const Level& level : upper_->levels) {
      other_bytes_ += sizeof level + level.capacity() * sizeof(Item) + ExtraBytes(level);
    }
  }

  // Takes one of each pair, and leaves only an element that has no partner.
  Level TakeHalf(Level& level, size_t height) {
    const size_t paired = level.size() / 2 * 2;
    Level half;
    half.reserve(paired / 2);
    for (size_t i = upper_->takes_odd >> height & 1; i < paired; i += 2) {
      half.push_back(std::move(level[i]));
    }
    upper_->takes_odd ^= uint64_t{1} << height;
    level.erase(level.begin(), level.begin() + static_cast<ptrdiff_t>(paired));
    return half;
  }

  void MergeInto(size_t height, Level more) {
    if (upper_->levels.size() < height) upper_->levels.resize(height);
    Level& level = upper_->levels[height - 1];
    Level merged(level.size() + more.size());
    std::merge(std::move_iterator(level.begin()), std::move_iterator(level.end()),
               std::move_iterator(more.begin()), std::move_iterator(more.end()), merged.begin());
    level = std::move(merged);
  }

  void Widen(const Item& least, const Item& greatest) {
    if (!upper_) upper_ = std::make_unique<Upper>(Upper{least, greatest});
    upper_->least = std::min(upper_->least, least);
    upper_->greatest = std::max(upper_->greatest, greatest);
  }

  std::vector<Weighted> AllInOrder() {
    std::vector<Weighted> all;
    const auto add = [&](const Level& level, uint64_t weight) {
      std::vector<Weighted> more;
      for (const Item& item : level) more.push_back({&item, weight});
      std::vector<Weighted> merged(all.size() + more.size());
      std::merge(all.begin(), all.end(), more.begin(), more.end(), merged.begin(),
                 [](const Weighted& a, const Weighted& b) { return *a.item < *b.item; });
      all = std::move(merged);
    };
    Items::Sort(recent_);
    add(recent_, 1);
    for (size_t i = 0; upper_ && i < upper_->levels.size(); ++i) {
      add(upper_->levels[i], uint64_t{2} << i);
    }
    return all;
  }

  static size_t ExtraBytes(const Level& level) {
    size_t bytes = 0;
    for (const Item& item : level) bytes += Items::ExtraBytes(item);
    return bytes;
  }

  void PutItems(const Level& level, SzlEncoder& out) const {
    out.PutUint(level.size());
    for (const Item& item : level) items_.Put(item, out);
  }

  Level GetItems(SzlDecoder& in) const {
    const uint64_t size = in.GetUint();

    Level level;
    while (level.size() < size && in.ok()) level.push_back(items_.Get(in));
    if (!std::ranges::is_sorted(level)) in.Fail();
    if (!in.ok()) level.clear();
    return level;
  }

  Items items_;
  size_t steps_;
  Level recent_;  // Level 0, in no order.
  std::unique_ptr<Upper> upper_;
  size_t other_bytes_ = 0;
};

}  // namespace szl
