// Maps keep their entries in insertion order, beside an open-addressed index. Value{} is empty.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/heap.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

struct MapEntry {
  Value key;
  Value value;
};

// Followed in its object by `capacity` entries, then by the index.
struct MapBody {
  uint64_t size;
  uint64_t capacity;

  MapEntry* entries() { return reinterpret_cast<MapEntry*>(this + 1); }
};

inline std::span<MapEntry> MapEntries(const Value& map) {
  auto* body = map.pointer<MapBody>();
  return body == nullptr ? std::span<MapEntry>() : std::span(body->entries(), body->size);
}

// The value for `key`, borrowed from the map, or null.
const Value* FindInMap(const Value& map, const Type& key_type, const Value& key);

// Replaces a shared map by a copy, so that its values can be changed.
void MakeMapExclusive(Heap& heap, Value& map);

// The value for `key`, to be changed; a new key is retained and given Value{}. If `map` is shared,
// it is first replaced by a copy. A scalar stored there must have a null owner.
Value& FindOrAddInMap(Heap& heap, Value& map, const Type& key_type, const Value& key);

}  // namespace szl
