// Making and reading arrays. Each throws FatalError for more than kMaxValueSize elements.
#pragma once

#include <cstddef>

#include "runtime/heap.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

// Uninitialised: the caller fills scalars().
inline Value NewScalarArray(Heap& heap, size_t size) {
  if (size > kMaxValueSize) ThrowTooLarge(size);
  Object* owner = heap.Allocate(Object::Contents::kPlain, size * sizeof(uint64_t));
  return Value::View(owner->data(), size, owner);
}

// Uninitialised: the caller fills elements() with owned values, before any Release of the array.
inline Value NewValueArray(Heap& heap, size_t size) {
  if (size > kMaxValueSize) ThrowTooLarge(size);
  Object* owner = heap.Allocate(Object::Contents::kValues, size * sizeof(Value));
  return Value::View(owner->data(), size, owner);
}

// For code that serves any element type.
inline Value NewArray(Heap& heap, const Type& element, size_t size) {
  return element.is_scalar() ? NewScalarArray(heap, size) : NewValueArray(heap, size);
}

// An owned copy of a routine's argument. Only the word of a scalar argument means anything.
inline Value RetainArgument(const Type& type, const Value& argument) {
  return type.is_scalar() ? Value{argument.word} : Retain(argument);
}

// Borrowed from the array.
inline Value ElementAt(const Value& array, const Type& element, size_t index) {
  return element.is_scalar() ? Value{array.scalars()[index]} : array.elements()[index];
}

// Fills one element of a new array, which takes over `value`.
inline void InitElement(const Value& array, const Type& element, size_t index, const Value& value) {
  if (element.is_scalar()) {
    array.scalars()[index] = value.word;
  } else {
    array.elements()[index] = value;
  }
}

// Moves an array under construction to an object with room for at least one more element.
void GrowArray(Heap& heap, Value& array, Object::Contents contents, size_t stride);

// Append to an array under construction: one that began as Value{} and has only been pushed to.
// It is a whole value after each call. PushValue takes over `element`.
inline void PushScalar(Heap& heap, Value& array, uint64_t element) {
  if (array.owner == nullptr || array.owner->used + sizeof element > Heap::Capacity(*array.owner)) {
    GrowArray(heap, array, Object::Contents::kPlain, sizeof element);
  }
  array.pointer<uint64_t>()[array.extent++] = element;
  array.owner->used += sizeof element;
}
inline void PushValue(Heap& heap, Value& array, const Value& element) {
  if (array.owner == nullptr || array.owner->used + sizeof element > Heap::Capacity(*array.owner)) {
    GrowArray(heap, array, Object::Contents::kValues, sizeof element);
  }
  array.pointer<Value>()[array.extent++] = element;
  array.owner->used += sizeof element;
}

}  // namespace szl
