#include "runtime/strings.h"

#include <simdjson.h>

#include <algorithm>
#include <string>
#include <utility>

namespace szl {

Value NewBytes(Heap& heap, size_t size) {
  if (size > kMaxValueSize) ThrowTooLarge(size);
  Object* owner = heap.Allocate(Object::Contents::kPlain, size);
  return Value::View(owner->data(), size, owner);
}

Value NewString(Heap& heap, size_t size, size_t characters) {
  const Value bytes = NewBytes(heap, size);
  return Value::String(bytes.text(), characters, bytes.owner);
}

Value CopyBytes(Heap& heap, std::string_view bytes) {
  const Value copy = NewBytes(heap, bytes.size());
  std::ranges::copy(bytes, copy.pointer<char>());
  return copy;
}

Value CopyString(Heap& heap, std::string_view text) {
  const Value copy = CopyBytes(heap, text);
  return Value::String(copy.text(), CountCharacters(text), copy.owner);
}

Value DecodeNonAscii(Heap& heap, const Value& bytes) {
  std::string_view text = bytes.text();
  if (simdjson::validate_utf8(text) && text.find('\0') == std::string_view::npos) {
    return Retain(Value::String(text, CountCharacters(text), bytes.owner));
  }
  std::string repaired;
  while (!text.empty()) {
    const size_t length = text.front() == '\0' ? 0 : ValidSequenceLength(text);
    if (length == 0) AppendCharacter(kReplacementCharacter, repaired);
    repaired += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return CopyString(heap, repaired);
}

void StringCursor::Release(Heap& heap) {
  for (const Mark& mark : marks_) heap.Release(mark.owner);
  Forget();
}

size_t StringCursor::Seek(Heap& heap, const Value& string, size_t index) {
  const char* start = string.pointer<char>();
  Mark& mark = marks_[0];
  if (mark.start != start) std::swap(mark, marks_[1]);
  if (mark.start != start) {
    heap.Release(mark.owner);
    mark = {start, Retain(string).owner};
  }

  // A mark past the end belongs to a longer string with the same start.
  const size_t distance = std::max(index, mark.index) - std::min(index, mark.index);
  if (string.characters() - index < distance || mark.index > string.characters()) {
    mark.index = string.characters();
    mark.offset = string.size();
  }
  if (mark.index > index && index < mark.index - index) mark.index = mark.offset = 0;

  for (; mark.index < index; ++mark.index) mark.offset += SequenceLength(start[mark.offset]);
  for (; mark.index > index; --mark.index) {
    while (IsContinuationByte(start[--mark.offset])) {
    }
  }
  return mark.offset;
}

}  // namespace szl
