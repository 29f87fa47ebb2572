// A tuple starts as a copy of its defaults, and each field that arrives is merged into it: a scalar
// replaces, an element is appended, a submessage is decoded into the one already there. Every value
// is attached to its parent before it is filled, so on failure one Release of the root frees all.
#include "codec/proto/decoder.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "runtime/arrays.h"
#include "runtime/strings.h"
#include "runtime/tuples.h"

namespace szl {
namespace {

using Action = ProtoStep::Action;

[[gnu::always_inline]] inline Value NewMessage(Heap& heap, const MessageLayout& layout) {
  const Value tuple = NewTuple(heap, layout.defaults.size());
  std::ranges::copy(layout.defaults, tuple.fields());
  return tuple;
}

// A program reads few of a log's fields, and most of the rest are numbers and short strings with a
// one-byte tag. This passes over a run of those, and leaves anything else to the decoder.
const char* SkipUnread(const MessagePlan& plan, const char* p, const char* end) {
  while (static_cast<size_t>(end - p) > sizeof(uint64_t)) {
    const Action action = plan.short_actions[static_cast<uint8_t>(*p)];
    const char* next = nullptr;
    if (action == Action::kSkipVarint) {
      uint64_t unused = 0;
      next = ReadVarint(p + 1, end, unused);
    } else if (action == Action::kSkipDelimited) {
      const auto size = static_cast<uint8_t>(p[1]);
      if (size < 0x80 && size <= end - p - 2) next = p + 2 + size;
    }
    if (next == nullptr) break;
    p = next;
  }
  return p;
}

// Each reading method returns the end of what it read, or null once it has set the cause.
class Decoder {
 public:
  Decoder(Context& context, const Value& bytes)
      : context_(context), heap_(context.heap), bytes_(bytes) {}

  // Reads up to `end`, or for a group, whose `number` is not zero, up to its end tag.
  const char* Fields(const MessagePlan& plan, const char* p, const char* end, const Value& tuple,
                     uint32_t number) {
    while ((p = SkipUnread(plan, p, end)) != end) {
      const char* const start = p;
      uint64_t tag = 0;
      p = ReadSmallVarint(p, end, tag);
      if (p == nullptr || tag > UINT32_MAX) [[unlikely]] {
        return Fail("malformed protobuf at byte {0}: a tag is cut short or too long", start);
      }
      const ProtoStep& step = plan.StepFor(tag);
      if (step.action == Action::kGroupEnd) [[unlikely]] {
        if (NumberOf(tag) == number) return p;
        return Fail("malformed protobuf at byte {0}: group {1} ends but is not open", start,
                    NumberOf(tag));
      }
      p = Payload(step, tag, p, end, tuple);
      if (p == nullptr) [[unlikely]] {
        return Fail(FaultOf(step.action), start, NumberOf(tag));
      }
    }
    if (number == 0) return p;
    return Fail("malformed protobuf at byte {0}: group {1} has no end", p, number);
  }

 private:
  // Unlike the others, leaves the cause to its caller, unless the fault is in a nested message.
  [[gnu::always_inline]] const char* Payload(const ProtoStep& step, uint32_t tag, const char* p,
                                             const char* end, const Value& tuple) {
    uint64_t number = 0;
    std::string_view content;
    switch (step.action) {
      case Action::kSkipVarint:
        return ReadVarint(p, end, number);
      case Action::kSkipFixed64:
        return ReadFixed<uint64_t>(p, end, number);
      case Action::kSkipFixed32:
        return ReadFixed<uint32_t>(p, end, number);
      case Action::kSkipDelimited:
        return ReadDelimited(p, end, content);
      case Action::kVarint:
        p = ReadVarint(p, end, number);
        StoreNumber(step, tuple, number);
        return p;
      case Action::kFixed64:
        p = ReadFixed<uint64_t>(p, end, number);
        StoreNumber(step, tuple, number);
        return p;
      case Action::kFixed32:
        p = ReadFixed<uint32_t>(p, end, number);
        StoreNumber(step, tuple, number);
        return p;
      case Action::kBytes:
        p = ReadDelimited(p, end, content);
        Store(*step.field, tuple, SubBytes(bytes_, content));
        return p;
      case Action::kString:
        p = ReadDelimited(p, end, content);
        Store(*step.field, tuple, DecodeUtf8(heap_, Value::Bytes(content, bytes_.owner)));
        return p;
      case Action::kPacked:
        p = ReadDelimited(p, end, content);
        return p != nullptr && Packed(step, content, tuple) ? p : nullptr;
      case Action::kMessage:
        p = ReadDelimited(p, end, content);
        return p != nullptr ? Nested(step, content.data(), p, tuple, 0) : nullptr;
      case Action::kGroup:
        return Nested(step, p, end, tuple, NumberOf(tag));
      default:
        return nullptr;
    }
  }

  static const char* ReadDelimited(const char* p, const char* end, std::string_view& content) {
    uint64_t size = 0;
    p = ReadSmallVarint(p, end, size);
    if (p == nullptr || size > static_cast<size_t>(end - p)) return nullptr;
    content = {p, size};
    return p + size;
  }

  bool Packed(const ProtoStep& step, std::string_view content, const Value& tuple) {
    switch (WireTypeOf(step.encoding)) {
      case WireType::kFixed32:
        return PackedRun<ReadFixed<uint32_t>>(step, content, tuple);
      case WireType::kFixed64:
        return PackedRun<ReadFixed<uint64_t>>(step, content, tuple);
      default:
        return PackedRun<ReadVarint>(step, content, tuple);
    }
  }

  template <auto Read>
  bool PackedRun(const ProtoStep& step, std::string_view content, const Value& tuple) {
    const char* const end = content.data() + content.size();
    for (const char* p = content.data(); p != end;) {
      uint64_t number = 0;
      p = Read(p, end, number);
      if (p == nullptr) return false;
      if (step.field != nullptr) StoreNumber(step, tuple, number);
    }
    return true;
  }

  const char* Nested(const ProtoStep& step, const char* p, const char* end, const Value& parent,
                     uint32_t group) {
    if (++depth_ > kMaxProtoDepth) {
      return Fail("protobuf is nested more than {1} deep at byte {0}", p, kMaxProtoDepth);
    }
    const Value tuple = step.field != nullptr ? Submessage(*step.field, parent) : Value{};
    p = Fields(*step.message, p, end, tuple, group);
    --depth_;
    return p;
  }

  // The tuple to decode into, borrowed from `parent`.
  [[gnu::always_inline]] Value Submessage(const FieldLayout& field, const Value& parent) {
    if (!field.repeated && field.presence.IsSet(parent)) return parent.fields()[field.slot];
    const Value tuple = NewMessage(heap_, *field.message);
    Store(field, parent, tuple);
    return tuple;
  }

  [[gnu::always_inline]] void StoreNumber(const ProtoStep& step, const Value& tuple,
                                          uint64_t payload) {
    const uint64_t word = FromPayload(step.encoding, payload);
    Value& slot = MarkPresent(*step.field, tuple);
    if (step.field->repeated) {
      PushScalar(heap_, slot, word);
    } else {
      slot.word = word;
    }
  }

  [[gnu::always_inline]] void Store(const FieldLayout& field, const Value& tuple,
                                    const Value& value) {
    Value& slot = MarkPresent(field, tuple);
    if (field.repeated) {
      PushValue(heap_, slot, value);
    } else {
      heap_.Release(slot);
      slot = value;
    }
  }

  Value& MarkPresent(const FieldLayout& field, const Value& tuple) {
    if (!field.rivals.empty()) ClearRivals(field, tuple);
    field.presence.Set(tuple);
    Value& slot = tuple.fields()[field.slot];
    if (field.is_optional && slot.is_absent()) slot = {};
    return slot;
  }

  [[gnu::noinline]] void ClearRivals(const FieldLayout& field, const Value& tuple) {
    for (const FieldLayout* rival : field.rivals) {
      if (!rival->presence.IsSet(tuple)) continue;
      rival->presence.Clear(tuple);
      heap_.Release(std::exchange(tuple.fields()[rival->slot], rival->absent));
    }
  }

  static const char* FaultOf(Action action) {
    switch (action) {
      case Action::kBadTag:
        return "malformed protobuf at byte {0}: a tag has field number 0 or an unknown wire type";
      case Action::kNestedArray:
        return "protobuf field {1}, at byte {0}, cannot fill an array of arrays";
      case Action::kSkipVarint:
      case Action::kVarint:
        return "malformed protobuf at byte {0}: the number in field {1} is cut short or too long";
      default:
        return "malformed protobuf at byte {0}: field {1} is cut short";
    }
  }

  // Keeps the innermost cause.
  [[gnu::cold]] const char* Fail(const char* pattern, const char* at, int64_t number = 0) {
    if (!std::exchange(failed_, true)) {
      context_.cause.Set(pattern, at - bytes_.pointer<char>(), number);
    }
    return nullptr;
  }

  Context& context_;
  Heap& heap_;
  const Value& bytes_;
  int depth_ = 0;
  bool failed_ = false;
};

}  // namespace

bool DecodeProto(const MessagePlan& plan, Context& context, const Value& bytes, Value& tuple) {
  const Value message = NewMessage(context.heap, *plan.layout);
  const char* const begin = bytes.pointer<char>();
  if (bytes.size() != 0 &&
      Decoder(context, bytes).Fields(plan, begin, begin + bytes.size(), message, 0) == nullptr) {
    context.heap.Release(message);
    return false;
  }
  tuple = message;
  return true;
}

}  // namespace szl
