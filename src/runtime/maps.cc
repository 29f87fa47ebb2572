#include "runtime/maps.h"

#include <algorithm>

#include "runtime/compare.h"
#include "runtime/hash.h"

namespace szl {
namespace {

struct Bucket {
  uint32_t hash;
  uint32_t entry;  // Counted from 1; 0 marks a free bucket.
};

// Capacities are one short of a power of two, which makes the object just fit its size class.
constexpr size_t kFirstCapacity = 7;

std::span<Bucket> Slots(MapBody& body) {
  return {reinterpret_cast<Bucket*>(body.entries() + body.capacity), 2 * (body.capacity + 1)};
}

// The first bucket on the path of `hash` that is free or whose entry satisfies `matches`.
template <class Matches>
Bucket& Probe(MapBody& body, uint32_t hash, Matches matches) {
  const std::span<Bucket> buckets = Slots(body);
  for (size_t at = hash;; ++at) {
    Bucket& bucket = buckets[at & (buckets.size() - 1)];
    if (bucket.entry == 0 || (bucket.hash == hash && matches(body.entries()[bucket.entry - 1]))) {
      return bucket;
    }
  }
}

Bucket& FreeSlot(MapBody& body, uint32_t hash) {
  return Probe(body, hash, [](const MapEntry&) { return false; });
}

struct Lookup {
  uint32_t hash;
  Value* value;  // Null if the key is absent.
};

template <class Matches>
Lookup FindHashed(const Value& map, uint32_t hash, Matches matches) {
  auto* body = map.pointer<MapBody>();
  const uint32_t entry = body == nullptr ? 0 : Probe(*body, hash, matches).entry;
  return {hash, entry == 0 ? nullptr : &body->entries()[entry - 1].value};
}

// Nearly all keys are text or ints, which need no walk over their type.
Lookup Find(const Value& map, const Type& key_type, const Value& key) {
  if (key_type.is_text()) {
    return FindHashed(map, HashText(key.text()),
                      [&](const MapEntry& entry) { return entry.key.text() == key.text(); });
  }
  if (key_type.kind == Kind::kInt) {
    return FindHashed(map, Mix(0, key.word),
                      [&](const MapEntry& entry) { return entry.key.word == key.word; });
  }
  return FindHashed(map, Hash(key_type, key),
                    [&](const MapEntry& entry) { return Equal(key_type, entry.key, key); });
}

void Reallocate(Heap& heap, Value& map, size_t capacity) {
  if (capacity > kMaxValueSize) ThrowTooLarge(kMaxValueSize + 1);
  const size_t bytes =
      sizeof(MapBody) + capacity * sizeof(MapEntry) + 2 * (capacity + 1) * sizeof(Bucket);
  Object* owner = heap.Allocate(Object::Contents::kMap, bytes);
  auto* body = new (owner->data()) MapBody{0, capacity};
  std::ranges::fill(Slots(*body), Bucket{});

  if (auto* old = map.pointer<MapBody>()) {
    for (const MapEntry& entry : MapEntries(map)) {
      body->entries()[body->size++] = {Retain(entry.key), Retain(entry.value)};
    }
    for (const Bucket& bucket : Slots(*old)) {
      if (bucket.entry != 0) FreeSlot(*body, bucket.hash) = bucket;
    }
  }
  heap.Release(map);
  map = Value::View(body, 0, owner);
}

}  // namespace

const Value* FindInMap(const Value& map, const Type& key_type, const Value& key) {
  return Find(map, key_type, key).value;
}

void MakeMapExclusive(Heap& heap, Value& map) {
  if (IsExclusive(map)) return;
  const auto* body = map.pointer<MapBody>();
  Reallocate(heap, map, body == nullptr ? kFirstCapacity : body->capacity);
}

Value& FindOrAddInMap(Heap& heap, Value& map, const Type& key_type, const Value& key) {
  MakeMapExclusive(heap, map);
  const auto [hash, value] = Find(map, key_type, key);
  if (value != nullptr) return *value;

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
