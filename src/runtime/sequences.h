// What strings, bytes and arrays have in common: they are runs of elements of one size. Here a
// string's elements are its bytes, and the caller keeps its count of characters right.
#pragma once

#include <cstddef>

#include "runtime/heap.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

class SequenceLayout {
 public:
  explicit SequenceLayout(const Type& type);

  size_t stride() const { return stride_; }
  // Whether an element could refer to the very array that it is added to.
  bool is_recursive() const { return is_recursive_; }

  // Borrowed from `sequence`.
  Value Part(const Value& sequence, size_t begin, size_t end) const {
    return Value::View(sequence.pointer<char>() + begin * stride_, end - begin, sequence.owner);
  }

  // A copy with an owner of its own.
  Value Copy(Heap& heap, const Value& sequence) const;

  // If `left` is the last thing in its object and there is room, `right` goes behind it and the
  // result shares the object: no other view reaches that far. So `s = s + t` is amortised
  // O(len(t)).
  // If the type is recursive, `left` must not be borrowed from another value.
  Value Join(Heap& heap, const Value& left, const Value& right) const;

  // Drops what follows `sequence` in its object, so that Join can use the room again. No other
  // value may share the object.
  void Trim(Heap& heap, const Value& sequence) const;

  // `sequence` with `middle` in place of the elements from `begin` to `end`.
  Value Splice(Heap& heap, const Value& sequence, size_t begin, size_t end,
               const Value& middle) const;

  // As Splice, but takes `sequence` over, and changes it in place if it can.
  Value Replace(Heap& heap, const Value& sequence, size_t begin, size_t end,
                const Value& middle) const;

 private:
  Value Allocate(Heap& heap, size_t size) const;
  // Copies `source`, retaining its elements, and returns the end of the copy.
  char* CopyElements(const Value& source, char* out) const;
  bool CanExtend(const Value& sequence, size_t more) const;

  size_t stride_ = 1;
  bool holds_values_ = false;
  bool is_recursive_ = false;
};

}  // namespace szl
