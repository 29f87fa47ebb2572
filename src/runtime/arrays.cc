#include "runtime/arrays.h"

#include <algorithm>
#include <cstring>

namespace szl {

void GrowArray(Heap& heap, Value& array, Object::Contents contents, size_t stride) {
  constexpr size_t kFirstCapacity = 15;  // Most records have fewer fields or words.
  const size_t size = array.size();
  if (size == kMaxValueSize) ThrowTooLarge(size + 1);
  // Sizes are powers of two, so room for one more is twice the room.
  Object* grown =
      heap.Allocate(contents, size * stride, std::max(size + 1, kFirstCapacity) * stride);
  if (Object* old = array.owner) {
    std::memcpy(grown->data(), old->data(), size * stride);
    old->used = 0;  // Its elements have moved.
    heap.Release(old);
  }
  array = Value::View(grown->data(), size, grown);
}

}  // namespace szl
