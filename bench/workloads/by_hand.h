// What the hand-written baselines share. They know their input's exact shape and check
// nothing, so they show what one core can do rather than what a general tool does.
#pragma once
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string_view>

inline std::string_view MapFile(const char* path) {
  const int fd = open(path, O_RDONLY);
  struct stat info;
  fstat(fd, &info);
  void* data = mmap(nullptr, info.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
  return {static_cast<const char*>(data), static_cast<size_t>(info.st_size)};
}

// Removes and returns the text before the next `stop`, and drops the `stop` too.
inline std::string_view Take(std::string_view& text, char stop) {
  const std::string_view head = text.substr(0, text.find(stop));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

inline long ToInt(std::string_view digits) {
  long value = 0;
  for (const char c : digits) value = value * 10 + (c - '0');
  return value;
}

// A count and total per (text, number) key, with text of at most 16 bytes kept in the slot.
// Updates wait in a short queue while their slots are prefetched. `bits` must leave it half empty.
class Totals {
 public:
  struct Slot {
    uint64_t words[2];
    int32_t number, count;
    long total;
  };

  explicit Totals(int bits) : mask_((size_t{1} << bits) - 1) {
    const size_t bytes = (mask_ + 1) * sizeof(Slot);
    slots_ = static_cast<Slot*>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(slots_, bytes, MADV_HUGEPAGE);
  }

  void Add(std::string_view text, int32_t number, long amount) {
    Update& update = queue_[added_++ % kQueue];
    Apply(update);
    __uint128_t key = 0;
    if (!text.empty()) memcpy(&key, text.data(), 16);
    if (text.size() < 16) key &= (__uint128_t{1} << 8 * text.size()) - 1;
    const uint64_t low = key, high = key >> 64;
    const __uint128_t mixed =
        __uint128_t{low ^ 0x9e3779b97f4a7c15} * (high + number + 0xe7037ed1a0b428db);
    update = {{{low, high}, number, 1, amount}, uint64_t(mixed) ^ uint64_t(mixed >> 64)};
    __builtin_prefetch(&slots_[update.hash & mask_]);
  }

  // Calls visit(text, slot) for each key, in no order.
  template <class Visit>
  void ForEach(Visit visit) {
    for (Update& update : queue_) Apply(update);
    for (size_t i = 0; i <= mask_; ++i) {
      char text[17] = {};
      memcpy(text, slots_[i].words, 16);
      if (slots_[i].count != 0) visit(text, slots_[i]);
    }
  }

 private:
  static constexpr size_t kQueue = 16;
  struct Update {
    Slot item;
    uint64_t hash;
  };

  void Apply(const Update& update) {
    const Slot& item = update.item;
    for (size_t at = update.hash; item.count != 0; ++at) {
      Slot& slot = slots_[at & mask_];
      if (slot.count == 0) return void(slot = item);
      if (slot.words[0] != item.words[0] || slot.words[1] != item.words[1] ||
          slot.number != item.number)
        continue;
      ++slot.count;
      slot.total += item.total;
      return;
    }
  }

  size_t mask_, added_ = 0;
  Slot* slots_;
  Update queue_[kQueue] = {};
};
