#include "tables/stores/slot_table.h"

#include <algorithm>
#include <utility>

namespace szl {

SlotTable::SlotTable(size_t payload_words) : stride_(Slot::kKeyWords + payload_words) {
  Allocate(2);
}

std::vector<Slot> SlotTable::Slots() const {
  // Every slot is written, since a branch on whether it is empty could not be predicted.
  std::vector<Slot> slots(size_, Slot(nullptr));
  for (size_t at = 0, found = 0; found < size_; ++at) {
    slots[found] = (*this)[at];
    found += !slots[found].is_empty();
  }
  return slots;
}

std::vector<Slot> SlotTable::SlotsByKey() const {
  std::vector<Slot> slots = Slots();
  std::ranges::sort(slots, {}, &Slot::key);
  return slots;
}

void SlotTable::KeepOnly(std::span<const Slot> kept) {
  const ZeroedWords old_words = Allocate(capacity());
  const KeyCopies old_keys = std::exchange(long_keys_, {});
  size_ = kept.size();
  for (const Slot slot : kept) {
    if (slot.is_long()) slot.SetLongKey(long_keys_.Add(slot.key()), slot.hash());
    slot.CopyTo(FindEmpty(slot.hash()).words(), stride_);
  }
}

void SlotTable::Clear() { *this = SlotTable(stride_ - Slot::kKeyWords); }

ZeroedWords SlotTable::Allocate(size_t capacity) {
  ZeroedWords words(capacity * stride_);
  mask_ = capacity - 1;
  shift_ = std::countl_zero(mask_);
  return std::exchange(words_, std::move(words));
}

// Slots lie in the order of their hashes, so this reads and writes from start to end.
void SlotTable::Grow() {
  const size_t old_capacity = capacity();
  const ZeroedWords old_words = Allocate(2 * old_capacity);
  for (size_t at = 0; at < old_capacity; ++at) {
    const Slot slot(old_words.data() + at * stride_);
    if (!slot.is_empty()) slot.CopyTo(FindEmpty(slot.hash()).words(), stride_);
  }
}

Slot SlotTable::FindEmpty(uint64_t hash) const {
  size_t at = Home(hash);
  while (!(*this)[at].is_empty()) at = Next(at);
  return (*this)[at];
}

inline Slot SlotTable::Claim(Slot empty, uint64_t hash) {
  if (2 * size_ >= capacity()) [[unlikely]] {
    Grow();
    empty = FindEmpty(hash);
  }
  ++size_;
  return empty;
}

uint64_t* SlotTable::AddShort(Slot empty, ShortKey key) {
  const Slot slot = Claim(empty, key.Hash());
  slot.SetShortKey(key);
  return slot.payload();
}

uint64_t* SlotTable::AddLong(Slot empty, std::string_view key, uint64_t hash) {
  const std::string_view copy = long_keys_.Add(key);
  const Slot slot = Claim(empty, hash);
  slot.SetLongKey(copy, hash);
  return slot.payload();
}

}  // namespace szl
