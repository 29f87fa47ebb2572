// JSON's strings, numbers and literals as values of the basic types.
#pragma once

#include <cstdint>
#include <optional>

#include "codec/json/document.h"
#include "codec/json/plan.h"
#include "codec/time/zone.h"
#include "runtime/heap.h"
#include "runtime/number.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

// The word of a value of the scalar `type`, if `node` is one. Nothing is rounded to an integer.
// `zone` is for a time that names none.
std::optional<uint64_t> JsonToScalar(const JsonNode& node, const Type& type, JsonDialect dialect,
                                     TimeZone& zone);

std::optional<Number> JsonToNumber(const JsonNode& node, JsonDialect dialect);

// A JSON string as a string, bytes or a verbatim. It is a view, if it can be, of `text`, in which
// it lies.
Value JsonStringToText(const JsonNode& node, Kind kind, const Value& text, Heap& heap);

// The same for any value: one that is not a string gives its JSON, less the white space.
Value JsonToAnyText(const JsonDocument& document, JsonDocument::Token value, const Value& text,
                    Heap& heap);

// JsonToAnyText, with no call for a string that is plain ASCII. It sets `out`, since a result that
// was returned would be copied through memory, at the cost of a stall.
[[gnu::always_inline]] inline void JsonToText(const JsonDocument& document,
                                              JsonDocument::Token value, const Value& text,
                                              Heap& heap, Value& out) {
  if (document.KindOf(value) == JsonKind::kString) {
    const JsonNode node = document.Scalar(value);
    if (node.is_plain) [[likely]] {
      out = Retain(Value::String(node.content(), node.content().size(), text.owner));
      return;
    }
  }
  new (&out) Value(JsonToAnyText(document, value, text, heap));
}

// The verbatim of an array or object: its JSON, less the white space.
Value JsonContainerToVerbatim(const JsonDocument& document, JsonDocument::Token value, Heap& heap);

// The verbatim of any value but null. It sets `out`, as JsonToText does.
[[gnu::always_inline]] inline void JsonToVerbatim(const JsonDocument& document,
                                                  JsonDocument::Token value, const Value& text,
                                                  Heap& heap, Value& out) {
  const JsonNode node = document.Scalar(value);
  if (node.is_container()) [[unlikely]] {
    new (&out) Value(JsonContainerToVerbatim(document, value, heap));
  } else if (!node.is_string() || node.is_plain) [[likely]] {
    out = Retain(Value::Verbatim(node.is_string() ? node.content() : node.text, text.owner));
  } else {
    new (&out) Value(JsonStringToText(node, Kind::kVerbatim, text, heap));
  }
}

}  // namespace szl
