#include "runtime/strings.h"

#include <simdjson.h>

#include <algorithm>
#include <span>
#include <string>

#include "base/copy_text.h"

namespace szl {
namespace {

// A walk of up to this many characters continues a scan. A longer one may begin another.
constexpr size_t kShortWalk = 8;

}  // namespace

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
  CopyText(bytes, copy.pointer<char>());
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

bool StringCursor::IsSoleHolder(const Value& string) const {
  if (string.owner == nullptr) return false;
  const size_t own =
      std::ranges::count(std::span(marks_).first(mark_count_), string.owner, &Mark::owner);
  return string.owner->references == 1 + own;
}

void StringCursor::ForgetPast(const Value& string) {
  const char* end = string.pointer<char>() + string.size();
  for (Mark& mark : std::span(marks_).first(mark_count_)) {
    if (mark.owner == string.owner && mark.start + mark.place.offset > end) mark.place = {};
  }
}

void StringCursor::Release(Heap& heap) {
  for (const Mark& mark : std::span(marks_).first(mark_count_)) heap.Release(mark.owner);
  Forget();
}

inline size_t StringCursor::Place::WalkTo(size_t target, const char* start) {
  size_t at = offset;
  for (size_t i = index; i < target; ++i) at += SequenceLength(start[at]);
  for (size_t i = index; i > target; --i) {
    while (IsContinuationByte(start[--at])) {
    }
  }
  index = target;
  return offset = at;
}

size_t StringCursor::Seek(Heap& heap, const Value& string, size_t index) {
  Mark& latest = marks_[0];
  const bool continues_scan = mark_count_ != 0 && latest.start == string.pointer<char>() &&
                              latest.place.DistanceTo(index) <= kShortWalk;
  return continues_scan ? latest.place.WalkTo(index, latest.start)
                        : SeekFromNearest(heap, string, index);
}

[[gnu::noinline]] size_t StringCursor::SeekFromNearest(Heap& heap, const Value& string,
                                                       size_t index) {
  const char* start = string.pointer<char>();
  const size_t length = string.characters();
  Place place = index <= length / 2 ? Place{} : Place{length, string.size()};
  Mark* moved = nullptr;
  for (Mark& mark : std::span(marks_).first(mark_count_)) {
    if (mark.start == start && mark.place.DistanceTo(index) < place.DistanceTo(index)) {
      place = mark.place;
      moved = &mark;
    }
  }
  if (place.DistanceTo(index) > kShortWalk) moved = &NewMark(heap, string);
  place.WalkTo(index, start);
  if (moved != nullptr) {
    Object* owner = moved->owner;
    for (; moved != marks_.data(); --moved) *moved = moved[-1];
    *moved = {start, owner, place};
  }
  return place.offset;
}

StringCursor::Mark& StringCursor::NewMark(Heap& heap, const Value& string) {
  const Mark fresh = {string.pointer<char>(), Retain(string).owner};
  if (mark_count_ < marks_.size()) return marks_[mark_count_++] = fresh;
  // Jumping about in one string must not push out the marks of all others.
  auto stalest = marks_.rbegin();
  if (std::ranges::count(marks_, fresh.start, &Mark::start) >= std::ssize(marks_) / 2) {
    while (stalest->start != fresh.start) ++stalest;
  }
  heap.Release(stalest->owner);
  return *stalest = fresh;
}

}  // namespace szl
