// Every value is three words, whose meaning comes from its static type:
//
//   type      word            extent                    owner
//   scalar    the bits        -                         null
//   bytes     first byte      size                      see below
//   string    first byte      size, characters << 32
//   verbatim  first byte      size
//   number    see number.h                              null
//   array     first element   size
//   tuple     first field     -
//   map       a MapBody       -
//   function  its index       its enclosing frame       null
//   table     its index       -                         null
//
// An `optional T` is T's own value, or has the extent kAbsent. It always uses all three words, so
// one that holds a scalar has the extent 0 and no owner.
//
// Strings, bytes and arrays are views, so a slice copies nothing. The owner is the heap object that
// keeps the data alive. Input, literals and statics have none: using them counts no references, and
// all threads may share them. A value changes in place only if it holds its owner's one reference.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace szl {

// The most bytes in a string or bytes value, and the most elements in an array or map.
inline constexpr size_t kMaxValueSize = (size_t{1} << 31) - 1;

// Where text is said to be padded, this many bytes after it can be read, whatever they hold. Vector
// code then needs no special case for the end.
inline constexpr size_t kTextPadding = 64;

// The header of a heap allocation. Its contents follow.
struct Object {
  enum class Contents : uint8_t { kPlain, kValues, kMap };

  uint64_t references;
  uint64_t used : 48;  // Bytes of the contents that are initialised.
  Contents contents : 8;
  uint8_t size_class : 8;

  char* data() { return reinterpret_cast<char*>(this + 1); }
};

struct Value {
  // The extent of an absent value, which no other value has.
  static constexpr uint64_t kAbsent = uint64_t{1} << 63;

  uint64_t word = 0;
  uint64_t extent = 0;
  Object* owner = nullptr;

  // A default Value is also zero, false, and the empty string, bytes, array and map.
  static Value Bool(bool value) { return {value}; }
  static Value Int(int64_t value) { return {static_cast<uint64_t>(value)}; }  // Or a duration.
  static Value Uint(uint64_t value) { return {value}; }  // Also time and fingerprint.
  static Value Float(double value) { return {std::bit_cast<uint64_t>(value)}; }
  static Value Absent() { return {0, kAbsent}; }

  // These make views, and leave the count of references to the caller.
  static Value View(const void* data, size_t size, Object* owner = nullptr) {
    return {reinterpret_cast<uintptr_t>(data), size, owner};
  }
  static Value Bytes(std::string_view data, Object* owner = nullptr) {
    return View(data.data(), data.size(), owner);
  }
  // `text` must be valid UTF-8 without U+0000.
  static Value String(std::string_view text, size_t characters, Object* owner = nullptr) {
    return View(text.data(), text.size() | characters << 32, owner);
  }
  static Value Verbatim(std::string_view text, Object* owner = nullptr) {
    return View(text.data(), text.size(), owner);
  }

  bool is_absent() const { return extent == kAbsent; }

  bool as_bool() const { return word != 0; }
  int64_t as_int() const { return static_cast<int64_t>(word); }
  uint64_t as_uint() const { return word; }
  double as_float() const { return std::bit_cast<double>(word); }

  template <class T>
  T* pointer() const {
    return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr)
  }

  // Bytes of a string or bytes value; elements of an array.
  size_t size() const { return static_cast<uint32_t>(extent); }
  size_t characters() const { return extent >> 32; }
  bool is_ascii() const { return size() == characters(); }

  // Nothing is known about the memory after it: it is neither terminated nor padded.
  std::string_view text() const { return {pointer<char>(), size()}; }
  // An array holds scalars as single words, and anything else as Values.
  std::span<uint64_t> scalars() const { return {pointer<uint64_t>(), size()}; }
  std::span<Value> elements() const { return {pointer<Value>(), size()}; }
  Value* fields() const { return pointer<Value>(); }
};

// Whether changing the data in place would change no other value.
inline bool IsExclusive(const Value& value) {
  return value.owner != nullptr && value.owner->references == 1;
}

// Takes one more reference. Heap::Release gives it back.
inline Value Retain(const Value& value) {
  if (value.owner != nullptr) ++value.owner->references;
  return value;
}

}  // namespace szl
