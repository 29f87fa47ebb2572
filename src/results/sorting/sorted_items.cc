// The sort looks at keys through a window of eight bytes. It orders a range of entries by their
// windows, and then moves the window on for each part of the range in which they tie.
#include "results/sorting/sorted_items.h"

#include <algorithm>
#include <array>
#include <utility>

#include "tables/packing.h"

namespace szl {
namespace {

std::string_view TakePart(const char*& bytes) {
  const RecordPrefix prefix = ReadRecordPrefix({bytes, kMaxRecordPrefixSize});
  bytes += prefix.size + prefix.record_size;
  return {bytes - prefix.record_size, prefix.record_size};
}

}  // namespace

void SortedItems::Add(const PackedItem& item) {
  entries_.push_back({0, bytes_.size()});
  item.AppendTo(bytes_);
}

// Sorted items are read in order, but lie where they came.
inline void SortedItems::Prefetch(size_t item) const {
  constexpr size_t kAhead = 12;
  if (item + kAhead < size()) __builtin_prefetch(bytes_.data() + entries_[item + kAhead].start);
}

std::string_view SortedItems::KeyAt(uint64_t start) const {
  const char* bytes = bytes_.data() + start;
  return TakePart(bytes);
}

std::string_view SortedItems::key(size_t item) const {
  Prefetch(item);
  return KeyAt(entries_[item].start);
}

PackedItem SortedItems::operator[](size_t item) const {
  Prefetch(item);
  const char* bytes = bytes_.data() + entries_[item].start;
  return {TakePart(bytes), TakePart(bytes), TakePart(bytes)};
}

// Returns false if the keys, which agree before `offset`, have ended there.
bool SortedItems::LoadWindows(size_t begin, size_t end, size_t offset) {
  if (offset != 0 && KeyAt(entries_[begin].start).size() <= offset) return false;
  for (size_t i = begin; i < end; ++i) {
    const std::string_view window = key(i).substr(offset, sizeof(uint64_t));
    entries_[i].window = __builtin_bswap64(LoadShort(window.data(), window.size()));
  }
  return true;
}

void SortedItems::SortByWindow(std::span<Entry> entries, std::vector<Entry>& scratch) {
  constexpr size_t kFewestForRadix = 256;
  if (std::ranges::is_sorted(entries, {}, &Entry::window)) return;
  if (entries.size() < kFewestForRadix) {
    std::ranges::sort(entries, {},
                      [](Entry entry) { return std::pair(entry.window, entry.start); });
    return;
  }
  uint64_t varying = 0;
  for (const Entry& entry : entries) varying |= entry.window ^ entries[0].window;
  if (scratch.size() < entries.size()) scratch.resize(entries.size());
  std::span<Entry> from = entries;
  std::span<Entry> to(scratch.data(), entries.size());
  for (int shift = 0; shift < 64; shift += 8) {
    const auto digit = [shift](uint64_t word) { return static_cast<uint8_t>(word >> shift); };
    if (digit(varying) == 0) continue;
    std::array<size_t, 256> places = {};
    for (const Entry& entry : from) ++places[digit(entry.window)];
    for (size_t next = 0; size_t& place : places) next += std::exchange(place, next);
    for (const Entry& entry : from) to[places[digit(entry.window)]++] = entry;
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::copy(from.begin(), from.end(), entries.begin());
}

void SortedItems::Sort() {
  struct Range {
    size_t begin;
    size_t end;
    size_t offset;
  };
  std::vector<Range> pending;  // Not recursion, which long keys could make deep.
  if (size() > 1) pending.push_back({0, size(), 0});
  std::vector<Entry> scratch;
  while (!pending.empty()) {
    const auto [begin, end, offset] = pending.back();
    pending.pop_back();
    if (!LoadWindows(begin, end, offset)) continue;
    SortByWindow({&entries_[begin], end - begin}, scratch);
    for (size_t first = begin, next = begin; first < end; first = next) {
      while (next < end && entries_[next].window == entries_[first].window) ++next;
      if (next - first > 1) pending.push_back({first, next, offset + sizeof(uint64_t)});
    }
  }
}

}  // namespace szl
