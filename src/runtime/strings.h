// Strings and bytes. Functions borrow their arguments and return an owned value unless they say
// otherwise. They throw FatalError for a result larger than kMaxValueSize.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/heap.h"
#include "runtime/utf8.h"
#include "runtime/value.h"

namespace szl {

// Uninitialised: the caller fills pointer<char>().
Value NewBytes(Heap& heap, size_t size);
Value NewString(Heap& heap, size_t size, size_t characters);

Value CopyBytes(Heap& heap, std::string_view bytes);
// `text` must be valid UTF-8 without U+0000.
Value CopyString(Heap& heap, std::string_view text);

// A view of `part`, which lies inside `whole`.
inline Value SubBytes(const Value& whole, std::string_view part) {
  return Retain(Value::Bytes(part, whole.owner));
}
inline Value Substring(const Value& whole, std::string_view part) {
  const size_t characters = whole.is_ascii() ? part.size() : CountCharacters(part);
  return Retain(Value::String(part, characters, whole.owner));
}

// The language's string(bytes) for text that is not plain ASCII.
Value DecodeNonAscii(Heap& heap, const Value& bytes);

// The language's string(bytes). Valid text is shared, not copied.
inline Value DecodeUtf8(Heap& heap, const Value& bytes) {
  if (!IsPlainAscii(bytes.text())) [[unlikely]]
    return DecodeNonAscii(heap, bytes);
  return Retain(Value::String(bytes.text(), bytes.size(), bytes.owner));
}

// Strings are stored as UTF-8 but indexed by character. When the two counts agree, s[i] is one
// load. Otherwise we walk from the last position used, so that a scan stays linear.
class StringCursor {
 public:
  // The byte offset of character `index`, which may be one past the last.
  size_t Offset(Heap& heap, const Value& string, size_t index) {
    return string.is_ascii() ? index : Seek(heap, string, index);
  }

  // How many of the references to `owner` are the cursor's own.
  size_t ReferencesTo(const Object* owner) const {
    return size_t{marks_[0].owner == owner} + size_t{marks_[1].owner == owner};
  }

  // Gives those references back.
  void Release(Heap& heap);

  // Call when the heap is reset or the input changes.
  void Forget() {
    if (marks_[0].start != nullptr) marks_[0] = marks_[1] = {};
  }

 private:
  struct Mark {
    const char* start = nullptr;
    Object* owner = nullptr;  // Retained, so that `start` cannot come to mean other text.
    size_t index = 0;
    size_t offset = 0;
  };

  size_t Seek(Heap& heap, const Value& string, size_t index);

  Mark marks_[2];  // The latest first. Two, for loops that compare one string with another.
};

}  // namespace szl
