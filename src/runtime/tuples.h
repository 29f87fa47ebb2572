// A tuple is a Value for each field, with a null owner in the scalar ones. In a proto tuple, more
// Values follow, whose words hold a bit for each field: what inproto() reports.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/heap.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

inline size_t TupleSlots(const Type& tuple) {
  const size_t fields = tuple.fields.size();
  return fields + (tuple.is_proto ? (fields + 63) / 64 : 0);
}

// Uninitialised: the caller fills all slots with owned values, before any Release of the tuple.
inline Value NewTuple(Heap& heap, size_t slots) {
  Object* owner = heap.Allocate(Object::Contents::kValues, slots * sizeof(Value));
  return Value::View(owner->data(), 0, owner);
}

// Where a proto tuple with `field_count` fields records that `field` is set.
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
