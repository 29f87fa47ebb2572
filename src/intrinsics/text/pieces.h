#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "intrinsics/call_site.h"
#include "intrinsics/text/character_set.h"
#include "kernels/fast_paths.h"
#include "runtime/arrays.h"
#include "runtime/routine.h"
#include "runtime/strings.h"

namespace szl {

// How many leading pieces the program reads. For `split(s, ",")[2]` it is 3, so the splitter can
// stop at the third comma.
inline size_t ElementsNeeded(const CallSite& site) {
  if (!site.element_use || site.element_use->length) return SIZE_MAX;
  return site.element_use->indices.empty() ? 0 : site.element_use->indices.back() + 1;
}

// The fast path for a call that cuts a string at `members`, or into runs of them. It has
// no steps unless the program reads only certain pieces.
inline FastPath CuttingPath(const CallSite& site, const CharacterSet& members, bool takes_runs,
                            size_t argument = 0) {
  const std::optional<kernels::ByteRanges> ranges = members.Ranges();
  if (!site.element_use || !ranges || ranges->count == 0) return {};
  return kernels::PiecesPath({.argument = static_cast<uint32_t>(argument),
                              .members = *ranges,
                              .takes_runs = takes_runs,
                              .counts_all = site.element_use->length},
                             {.is_string = true}, site.element_use->indices);
}

// Builds an array of views into one string or bytes value. The array's header and that value's
// count of references are brought up to date only at the end, so that a piece costs three stores.
class Pieces {
 public:
  Pieces(Heap& heap, const Value& whole) : heap_(heap), whole_(whole) {
    Object* owner = heap.Allocate(Object::Contents::kValues, 0, kFirstCapacity * sizeof(Value));
    Adopt(Value::View(owner->data(), 0, owner));
  }

  size_t size() const { return next_ - array_.pointer<Value>(); }

  [[gnu::always_inline]] void Add(std::string_view piece) {
    const size_t characters = whole_.is_ascii() ? piece.size() : CountCharacters(piece);
    Push(Value::String(piece, characters, whole_.owner));
  }
  // Takes over a value that has a reference of its own. Not for use with Truncate.
  [[gnu::always_inline]] void AddOwned(const Value& piece) {
    Push(piece);
    ++owned_;
  }

  // Takes back the latest pieces, leaving `size`.
  void Truncate(size_t size) { next_ = array_.pointer<Value>() + size; }

  // The caller owns the array.
  Value Finish() {
    if (whole_.owner != nullptr) whole_.owner->references += size() - owned_;
    array_.extent = size();
    array_.owner->used = size() * sizeof(Value);
    return array_;
  }

 private:
  static constexpr size_t kFirstCapacity = 20;

  [[gnu::always_inline]] void Push(const Value& piece) {
    if (next_ == limit_) [[unlikely]]
      Adopt(Enlarged(heap_, array_.owner, size()));
    *next_++ = piece;
  }

  void Adopt(const Value& array) {
    array_ = array;
    next_ = array.pointer<Value>() + array.size();
    limit_ = array.pointer<Value>() +
             std::min(Heap::Capacity(*array.owner) / sizeof(Value), kMaxValueSize);
  }

  // Static, so that the members can stay in registers.
  [[gnu::noinline]] static Value Enlarged(Heap& heap, Object* full, size_t count) {
    if (count == kMaxValueSize) ThrowTooLarge(count + 1);
    Object* owner = heap.Allocate(Object::Contents::kValues, 0, 2 * count * sizeof(Value));
    std::copy_n(full->data(), count * sizeof(Value), owner->data());
    heap.Release(full);
    return Value::View(owner->data(), count, owner);
  }

  Heap& heap_;
  Value whole_;
  Value array_;
  Value* next_ = nullptr;
  Value* limit_ = nullptr;
  size_t owned_ = 0;
};

// A routine that gives the runs of `members` in an argument.
inline Routine BindRuns(const CallSite& site, const CharacterSet& members, size_t argument = 0) {
  Routine routine = MakeRoutine([members, argument, needed = ElementsNeeded(site)](
                                    Context& context, const Value* args, Value& result) {
    Pieces pieces(context.heap, args[argument]);
    size_t left = needed;
    members.ForEachRun(args[argument].text(),
                       [&](std::string_view run) __attribute__((always_inline)) {
                         pieces.Add(run);
                         return --left != 0;
                       });
    result = pieces.Finish();
  });
  routine.fast_path = CuttingPath(site, members, /*takes_runs=*/true, argument);
  return routine;
}

}  // namespace szl
