#include "runtime/maps.h"

#include <algorithm>

#include "runtime/compare.h"

namespace szl {
namespace {

struct Slot {
  uint32_t hash;
  uint32_t entry;  // Counted from 1; 0 marks a free slot.
};

// Capacities are one short of a power of two, which makes the object just fit its size class.
constexpr size_t kFirstCapacity = 7;

std::span<Slot> Slots(MapBody& body) {
  return {reinterpret_cast<Slot*>(body.entries() + body.capacity), 2 * (body.capacity + 1)};
}

// The first slot on the path of `hash` that is free or whose entry satisfies `matches`.
template <class Matches>
Slot& Probe(MapBody& body, uint32_t hash, Matches matches) {
  const std::span<Slot> slots = Slots(body);
  for (size_t at = hash;; ++at) {
    Slot& slot = slots[at & (slots.size() - 1)];
    if (slot.entry == 0 || (slot.hash == hash && matches(body.entries()[slot.entry - 1]))) {
      return slot;
    }
  }
}

Slot& FreeSlot(MapBody& body, uint32_t hash) {
  return Probe(body, hash, [](const MapEntry&) { return false; });
}

Value* Find(const Value& map, const Type& key_type, const Value& key, uint32_t hash) {
  auto* body = map.pointer<MapBody>();
  if (body == nullptr) return nullptr;
  const Slot& slot =
      Probe(*body, hash, [&](const MapEntry& entry) { return Equal(key_type, entry.key, key); });
  return slot.entry == 0 ? nullptr : &body->entries()[slot.entry - 1].value;
}

void Reallocate(Heap& heap, Value& map, size_t capacity) {
  if (capacity > kMaxValueSize) ThrowTooLarge(kMaxValueSize + 1);
  const size_t bytes =
      sizeof(MapBody) + capacity * sizeof(MapEntry) + 2 * (capacity + 1) * sizeof(Slot);
  Object* owner = heap.Allocate(Object::Contents::kMap, bytes);
  auto* body = new (owner->data()) MapBody{0, capacity};
  std::ranges::fill(Slots(*body), Slot{});

  if (auto* old = map.pointer<MapBody>()) {
    for (const MapEntry& entry : MapEntries(map)) {
      body->entries()[body->size++] = {Retain(entry.key), Retain(entry.value)};
    }
    for (const Slot& slot : Slots(*old)) {
      if (slot.entry != 0) FreeSlot(*body, slot.hash) = slot;
    }
  }
  heap.Release(map);
  map = Value::View(body, 0, owner);
}

}  // namespace

const Value* FindInMap(const Value& map, const Type& key_type, const Value& key) {
  return Find(map, key_type, key, Hash(key_type, key));
}

void MakeMapExclusive(Heap& heap, Value& map) {
  if (IsExclusive(map)) return;
  const auto* body = map.pointer<MapBody>();
  Reallocate(heap, map, body == nullptr ? kFirstCapacity : body->capacity);
}

Value& FindOrAddInMap(Heap& heap, Value& map, const Type& key_type, const Value& key) {
  MakeMapExclusive(heap, map);
  const uint32_t hash = Hash(key_type, key);
  if (Value* value = Find(map, key_type, key, hash)) return *value;

  auto* body = map.pointer<MapBody>();
  if (body->size == body->capacity) {
    Reallocate(heap, map, 2 * body->capacity + 1);
    body = map.pointer<MapBody>();
  }
  MapEntry& entry = body->entries()[body->size++];
  entry = {key_type.is_scalar() ? Value{key.word} : Retain(key), Value{}};
  FreeSlot(*body, hash) = {hash, static_cast<uint32_t>(body->size)};
  return entry.value;
}

}  // namespace szl
