// A whole item is the long key of a slot, so that a store's sort serves here too:
//
//   key | its number, in the order of arrival | order | state | sizes of the key and the order
//
// The number tells equal keys apart, so nothing after it decides.
#include "results/sorting/sorted_items.h"

#include <array>
#include <cstring>

#include "base/copy_text.h"
#include "tables/stores/slot.h"
#include "tables/stores/slot_sort.h"

namespace szl {
namespace {

using ItemNumber = uint32_t;  // It is more than a sorter's memory can hold.
using PartSizes = uint64_t;

[[gnu::always_inline]] inline PackedItem ItemInSlots(std::vector<uint64_t>& slots, size_t item) {
  // Sorted items are read in order, but lie where they came.
  if (constexpr size_t kAhead = 12; (item + kAhead) * Slot::kKeyWords < slots.size())
    Slot(&slots[(item + kAhead) * Slot::kKeyWords]).PrefetchKey();
  const std::string_view whole = Slot(&slots[item * Slot::kKeyWords]).key();
  const char* const end = whole.data() + whole.size() - sizeof(PartSizes);
  const auto sizes = LoadWord<PartSizes>(end);
  const char* const order = whole.data() + (sizes >> 8) + sizeof(ItemNumber);
  return {{whole.data(), sizes >> 8}, {order, sizes & 0xff}, {order + (sizes & 0xff), end}};
}

}  // namespace

void SortedItems::Add(const PackedItem& item) {
  const ItemNumber number = __builtin_bswap32(static_cast<ItemNumber>(size()));
  const PartSizes sizes = item.key.size() << 8 | item.order.size();
  const size_t whole =
      item.key.size() + sizeof number + item.order.size() + item.state.size() + sizeof sizes;
  char* const copy = copies_.AddBlank(whole);
  char* out = CopyText(item.key, copy);
  std::memcpy(out, &number, sizeof number);
  out = CopyText(item.state, CopyText(item.order, out + sizeof number));
  std::memcpy(out, &sizes, sizeof sizes);
  bytes_ += whole + 2 * sizeof(size_t);

  std::array<uint64_t, Slot::kKeyWords> words;
  Slot(words.data()).SetLongKey({copy, whole}, /*hash=*/0);
  for (const uint64_t word : words) slots_.push_back(word);
}

void SortedItems::Sort(int threads) { SortSlots(slots_.data(), size(), Slot::kKeyWords, threads); }

size_t SortedItems::size() const { return slots_.size() / Slot::kKeyWords; }

PackedItem SortedItems::operator[](size_t item) const { return ItemInSlots(slots_, item); }

std::string_view SortedItems::key(size_t item) const { return ItemInSlots(slots_, item).key; }

std::string_view SortedItems::order(size_t item, std::string& /*scratch*/) const {
  return ItemInSlots(slots_, item).order;
}

std::string_view SortedItems::state(size_t item, std::string& /*scratch*/) const {
  return ItemInSlots(slots_, item).state;
}

}  // namespace szl
