#include "runtime/sequences.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace szl {
namespace {

// `on_path` has an entry for each type visited, which is true until the visit ends.
bool ReachesCycle(const Type* type, std::unordered_map<const Type*, bool>& on_path) {
  if (type == nullptr || !type->is_counted()) return false;
  if (const auto [entry, is_new] = on_path.emplace(type, true); !is_new) return entry->second;
  const bool found =
      ReachesCycle(type->element.type, on_path) || ReachesCycle(type->key.type, on_path) ||
      std::ranges::any_of(type->fields,
                          [&](const Field& field) { return ReachesCycle(field.type, on_path); });
  on_path[type] = false;
  return found;
}

}  // namespace

SequenceLayout::SequenceLayout(const Type& type) {
  if (type.kind != Kind::kArray) return;
  holds_values_ = !type.element.type->is_scalar();
  stride_ = holds_values_ ? sizeof(Value) : sizeof(uint64_t);
  std::unordered_map<const Type*, bool> on_path;
  is_recursive_ = ReachesCycle(&type, on_path);
}

Value SequenceLayout::Copy(Heap& heap, const Value& sequence) const {
  Value copy = Allocate(heap, sequence.size());
  CopyElements(sequence, copy.pointer<char>());
  copy.extent = sequence.extent;
  return copy;
}

Value SequenceLayout::Join(Heap& heap, const Value& left, const Value& right) const {
  if (right.size() == 0) return Retain(left);
  if (left.size() == 0) return Retain(right);
  const size_t size = left.size() + right.size();
  if (size > kMaxValueSize) ThrowTooLarge(size);

  Value joined;
  if (CanExtend(left, right.size())) {
    joined = Retain(left);
    left.owner->used += right.size() * stride_;
  } else {
    joined = Allocate(heap, size);
    CopyElements(left, joined.pointer<char>());
  }
  CopyElements(right, joined.pointer<char>() + left.size() * stride_);
  joined.extent = left.extent + right.extent;  // Adds the characters too.
  return joined;
}

void SequenceLayout::Trim(Heap& heap, const Value& sequence) const {
  if (sequence.size() == 0) return;  // It need not point into its owner.
  Object& owner = *sequence.owner;
  char* end = sequence.pointer<char>() + sequence.size() * stride_;
  const size_t kept = end - owner.data();
  if (holds_values_) {
    const Value dropped = Value::View(end, (owner.used - kept) / stride_);
    for (const Value& element : dropped.elements()) heap.Release(element);
  }
  owner.used = kept;
}

Value SequenceLayout::Splice(Heap& heap, const Value& sequence, size_t begin, size_t end,
                             const Value& middle) const {
  const Value spliced = Allocate(heap, sequence.size() - (end - begin) + middle.size());
  char* out = CopyElements(Part(sequence, 0, begin), spliced.pointer<char>());
  CopyElements(Part(sequence, end, sequence.size()), CopyElements(middle, out));
  return spliced;
}

Value SequenceLayout::Replace(Heap& heap, const Value& sequence, size_t begin, size_t end,
                              const Value& middle) const {
  if (middle.size() == end - begin && IsExclusive(sequence)) {
    const Value old = Part(sequence, begin, end);
    if (holds_values_) {
      for (const Value& element : old.elements()) heap.Release(element);
    }
    CopyElements(middle, old.pointer<char>());
    return sequence;
  }
  // Pushing and popping through a slice at the end are common idioms.
  const bool is_at_end = end == sequence.size();
  const Value front = Part(sequence, 0, begin);
  if (is_at_end && IsExclusive(sequence)) Trim(heap, front);
  const Value replaced =
      is_at_end ? Join(heap, front, middle) : Splice(heap, sequence, begin, end, middle);
  heap.Release(sequence);
  return replaced;
}

Value SequenceLayout::Allocate(Heap& heap, size_t size) const {
  if (size > kMaxValueSize) ThrowTooLarge(size);
  const auto contents = holds_values_ ? Object::Contents::kValues : Object::Contents::kPlain;
  Object* owner = heap.Allocate(contents, size * stride_);
  return Value::View(owner->data(), size, owner);
}

char* SequenceLayout::CopyElements(const Value& source, char* out) const {
  if (holds_values_) std::ranges::for_each(source.elements(), Retain);
  return std::copy_n(source.pointer<char>(), source.size() * stride_, out);
}

bool SequenceLayout::CanExtend(const Value& sequence, size_t more) const {
  Object* owner = sequence.owner;
  return owner != nullptr && (!is_recursive_ || owner->references == 1) &&
         sequence.pointer<char>() + sequence.size() * stride_ == owner->data() + owner->used &&
         owner->used + more * stride_ <= Heap::Capacity(*owner);
}

}  // namespace szl
