// A tuple is a Value for each field, with a null owner in the scalar ones. More Values follow,
// whose words hold a bit for each field: what inproto() reports. Plain tuples have them too, since
// a proto tuple that is assigned to one and back again must still know what was present.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/heap.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

inline size_t TupleSlots(size_t field_count) { return field_count + (field_count + 63) / 64; }
inline size_t TupleSlots(const Type& tuple) { return TupleSlots(tuple.fields.size()); }

// Uninitialised: the caller fills all slots with owned values, before any Release of the tuple.
inline Value NewTuple(Heap& heap, size_t slots) {
  Object* owner = heap.Allocate(Object::Contents::kValues, slots * sizeof(Value));
  return Value::View(owner->data(), 0, owner);
}

// The same, but all fields are present, and the caller fills only those.
inline Value NewPresentTuple(Heap& heap, size_t field_count) {
  const size_t slots = TupleSlots(field_count);
  const Value tuple = NewTuple(heap, slots);
  for (size_t i = field_count; i < slots; ++i) tuple.fields()[i] = Value::Uint(UINT64_MAX);
  return tuple;
}

// Where a tuple with `field_count` fields records that `field` is set.
struct PresenceBit {
  PresenceBit(size_t field_count, size_t field)
      : slot(field_count + field / 64), mask(uint64_t{1} << field % 64) {}

  bool IsSet(const Value& tuple) const { return (tuple.fields()[slot].word & mask) != 0; }
  void Set(const Value& tuple) const { tuple.fields()[slot].word |= mask; }
  void Clear(const Value& tuple) const { tuple.fields()[slot].word &= ~mask; }

  size_t slot;
  uint64_t mask;
};

}  // namespace szl
