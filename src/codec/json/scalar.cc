#include "codec/json/scalar.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/assert.h"
#include "codec/duration.h"
#include "codec/time/parse.h"
#include "runtime/strings.h"

namespace szl {
namespace {

template <class Integer>
std::optional<uint64_t> ParseInteger(std::string_view text, int base = 10) {
  const char* const end = text.data() + text.size();
  Integer value = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::optional<double> ToFloat(const JsonNode& node) {
  using Limits = std::numeric_limits<double>;
  if (!node.is_number() && !node.is_string()) return std::nullopt;
  const std::string_view text = node.is_string() ? node.content() : node.text;
  if (node.kind != JsonKind::kInteger && node.kind != JsonKind::kDecimal) {
    if (text == "NaN") return Limits::quiet_NaN();
    if (text == "Infinity") return Limits::infinity();
    if (text == "-Infinity") return -Limits::infinity();
    if (node.is_string()) return std::nullopt;
  }
  double value = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

// Many writers have only floats, and give 200 as 200.0 or 1000000 as 1e6.
template <class Integer>
std::optional<uint64_t> ToInteger(const JsonNode& node) {
  if (node.kind == JsonKind::kInteger) return ParseInteger<Integer>(node.text);
  constexpr double kFirstInexact = 0x1p53;
  const std::optional<double> value = ToFloat(node);
  if (!value || *value != std::trunc(*value) || std::abs(*value) >= kFirstInexact ||
      (std::is_unsigned_v<Integer> && *value < 0)) {
    return std::nullopt;
  }
  return static_cast<Integer>(*value);
}

std::optional<uint64_t> ToFingerprint(const JsonNode& node) {
  if (!node.is_string()) return ToInteger<uint64_t>(node);
  std::string_view digits = node.content();
  if (!digits.starts_with("0x")) return std::nullopt;
  if (digits.ends_with('P')) digits.remove_suffix(1);
  return ParseInteger<uint64_t>(digits.substr(2), 16);
}

std::optional<uint64_t> ToTime(const JsonNode& node, TimeZone& zone) {
  if (!node.is_string()) return std::nullopt;
  std::string buffer;
  return ParseTime(node.Unescaped(buffer), zone);
}

// A number is of seconds, as szl writes a duration.
std::optional<uint64_t> ToDuration(const JsonNode& node) {
  std::string buffer;
  if (node.is_string()) return ReadDuration(node.Unescaped(buffer));
  return node.is_number() ? ReadDuration(buffer.append(node.text) += 's') : std::nullopt;
}

// The forms of the plain dialect.
std::optional<uint64_t> ToScalarExactly(const JsonNode& node, Kind kind, TimeZone& zone) {
  switch (kind) {
    case Kind::kBool:
      if (node.kind != JsonKind::kBool) return std::nullopt;
      return Value::Bool(node.text == "true").word;
    case Kind::kInt:
      return ToInteger<int64_t>(node);
    case Kind::kUint:
      return ToInteger<uint64_t>(node);
    case Kind::kFloat:
      if (const std::optional<double> value = ToFloat(node)) return Value::Float(*value).word;
      return std::nullopt;
    case Kind::kTime:
      return ToTime(node, zone);
    case Kind::kDuration:
      return ToDuration(node);
    case Kind::kFingerprint:
      return ToFingerprint(node);
    default:
      SZL_UNREACHABLE();
  }
}

std::optional<uint64_t> ToEnum(const JsonNode& node, const Type& type) {
  std::string buffer;
  const auto found = std::ranges::find(type.enum_values, node.Unescaped(buffer), &EnumValue::name);
  if (found == type.enum_values.end()) return std::nullopt;
  return found->number;
}

std::optional<uint64_t> ToScalarLeniently(const JsonNode& node, Kind kind, TimeZone& zone) {
  std::string buffer;
  const std::string_view text = node.is_string() ? node.Unescaped(buffer) : node.text;
  if (kind == Kind::kTime) {
    if (const std::optional<uint64_t> time = ParseAnyTime(text, zone)) return time;
    if (text.size() != 8 && text.size() != 14) return std::nullopt;
    return ParseFormattedTime(text.size() == 8 ? "%Y%m%d" : "%Y%m%d%H%M%S", text, zone);
  }
  if (kind == Kind::kBool && (text == "0" || text == "1")) return text == "1";
  const JsonNode inner = ReadJsonLiteral(text);
  if (!inner.is_string()) return ToScalarExactly(inner, kind, zone);
  // Such as "007", which JSON does not allow as a number.
  if (kind == Kind::kInt) return ParseInteger<int64_t>(text);
  return kind == Kind::kUint ? ParseInteger<uint64_t>(text) : std::nullopt;
}

}  // namespace

std::optional<uint64_t> JsonToScalar(const JsonNode& node, const Type& type, JsonDialect dialect,
                                     TimeZone& zone) {
  const std::optional<uint64_t> exact = ToScalarExactly(node, type.kind, zone);
  if (exact || dialect == JsonDialect::kPlain || node.is_container()) return exact;
  if (node.is_string()) {
    const JsonNode inner = ReadJsonLiteral(node.content());
    const auto word =
        inner.is_number() ? ToScalarExactly(inner, type.kind, zone) : ToEnum(node, type);
    if (word) return word;
  }
  return dialect == JsonDialect::kLenient ? ToScalarLeniently(node, type.kind, zone) : std::nullopt;
}

std::optional<Number> JsonToNumber(const JsonNode& node, JsonDialect dialect) {
  if (node.is_number()) return ParseNumber(node.text);
  return node.is_string() && dialect != JsonDialect::kPlain ? ParseNumber(node.content())
                                                            : std::nullopt;
}

Value JsonStringToText(const JsonNode& node, Kind kind, const Value& text, Heap& heap) {
  const std::string_view content = node.content();
  std::string buffer;
  const std::string_view unescaped = node.Unescaped(buffer);
  if (unescaped.data() == content.data()) {
    // The document has checked that it is UTF-8 without control characters.
    const size_t characters = kind != Kind::kString ? 0
                              : node.is_plain       ? content.size()
                                                    : CountCharacters(content);
    return Retain(Value::String(content, characters, text.owner));
  }
  const Value bytes = CopyBytes(heap, unescaped);
  if (kind != Kind::kString) return bytes;
  const Value string = DecodeUtf8(heap, bytes);
  heap.Release(bytes);
  return string;
}

Value JsonToAnyText(const JsonDocument& document, JsonDocument::Token value, const Value& text,
                    Heap& heap) {
  const JsonNode node = document.Node(value);
  if (node.is_string()) return JsonStringToText(node, Kind::kString, text, heap);
  if (!node.is_container()) return Retain(Value::String(node.text, node.text.size(), text.owner));
  std::string compact;
  document.AppendCompact(value, compact);
  return CopyString(heap, compact);
}

Value JsonContainerToVerbatim(const JsonDocument& document, JsonDocument::Token value, Heap& heap) {
  std::string compact;
  document.AppendCompact(value, compact);
  const Value bytes = CopyBytes(heap, compact);
  return Value::Verbatim(bytes.text(), bytes.owner);
}

}  // namespace szl
