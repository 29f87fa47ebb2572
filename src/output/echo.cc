#include "output/echo.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "codec/duration.h"
#include "codec/natural_order.h"
#include "codec/value_text.h"
#include "output/row_text.h"
#include "runtime/arrays.h"
#include "runtime/fatal.h"
#include "runtime/maps.h"
#include "runtime/number.h"
#include "runtime/utf8.h"
#include "types/spelling.h"

namespace szl {
namespace {

// Only a recursive type allows more.
constexpr int kMaxEchoDepth = 1000;

struct Typed {
  const Type* type;
  Value value;
};

int Order(const Typed& a, const Typed& b, int depth);

// The elements or fields of a composite value. For a map: each key in order, followed by its value.
std::vector<Typed> PartsOf(const Typed& whole, int depth) {
  if (depth >= kMaxEchoDepth) {
    throw FatalError{fmt::format("cannot print a value nested more than {} deep", kMaxEchoDepth)};
  }
  const auto& [type, value] = whole;
  std::vector<Typed> parts;
  if (type->kind == Kind::kArray) {
    for (size_t i = 0; i < value.size(); ++i) {
      parts.push_back({type->element.type, ElementAt(value, *type->element.type, i)});
    }
  } else if (type->kind == Kind::kTuple) {
    for (size_t i = 0; i < type->fields.size(); ++i) {
      parts.push_back({type->fields[i].type, value.fields()[i]});
    }
  } else if (type->kind == Kind::kMap) {
    const Type* key = type->key.type;
    std::vector<MapEntry> entries(MapEntries(value).begin(), MapEntries(value).end());
    std::ranges::sort(entries, [&](const MapEntry& a, const MapEntry& b) {
      return Order({key, a.key}, {key, b.key}, depth + 1) < 0;
    });
    for (const MapEntry& entry : entries) {
      parts.push_back({key, entry.key});
      parts.push_back({type->element.type, entry.value});
    }
  } else {
    throw FatalError{fmt::format("a table cannot hold a value of type `{}`", Spell(*type))};
  }
  return parts;
}

int Order(const Typed& a, const Typed& b, int depth) {
  if (a.type->plain().is_simple()) return CompareValues(*a.type, a.value, b.value);
  if (a.type->is_optional()) {
    if (a.value.is_absent() || b.value.is_absent())
      return int{b.value.is_absent()} - int{a.value.is_absent()};
    return Order({&a.type->plain(), a.value}, {&b.type->plain(), b.value}, depth);
  }
  const std::vector<Typed> left = PartsOf(a, depth);
  const std::vector<Typed> right = PartsOf(b, depth);
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (const int order = Order(left[i], right[i], depth + 1); order != 0) return order;
  }
  return int{left.size() > right.size()} - int{left.size() < right.size()};
}

// The original shows each byte as a signed number.
void AppendBytes(std::string_view bytes, std::string& out) {
  out += "bytes({";
  for (const char* separator = ""; const char byte : bytes) {
    out += std::exchange(separator, ", ");
    AppendDecimal(int{static_cast<int8_t>(byte)}, out);
  }
  out += "})";
}

void AppendLiteral(const Typed& typed, int depth, std::string& out);

void AppendComposite(const Typed& whole, int depth, std::string& out) {
  const bool is_map = whole.type->kind == Kind::kMap;
  const std::vector<Typed> parts = PartsOf(whole, depth);
  out += '{';
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) out += is_map && i % 2 == 1 ? ": " : ", ";
    AppendLiteral(parts[i], depth + 1, out);
  }
  out += is_map && parts.empty() ? ":}" : "}";
}

void AppendLiteral(const Typed& typed, int depth, std::string& out) {
  const Value& value = typed.value;
  switch (typed.type->kind) {
    case Kind::kBool:
      out += value.as_bool() ? "true" : "false";
      return;
    case Kind::kInt:
      return AppendDecimal(value.as_int(), out);
    case Kind::kUint:
      return AppendDecimal(value.as_uint(), out);
    case Kind::kFloat:
      return AppendFloat(value.as_float(), out);
    case Kind::kTime:
      AppendDecimal(value.as_uint(), out);
      out += 'T';
      return;
    case Kind::kFingerprint:
      return AppendFingerprintLiteral(value.as_uint(), out);
    case Kind::kString:
      return AppendStringLiteral(value.text(), out);
    case Kind::kBytes:
      return AppendBytes(value.text(), out);
    case Kind::kVerbatim:
      if (IsValidUtf8(value.text())) return AppendStringLiteral(value.text(), out);
      return AppendBytes(value.text(), out);
    case Kind::kNumber:
      return AppendNumber(Number(value), out);
    case Kind::kDuration:
      return AppendDuration(value.as_int(), out);
    case Kind::kOptional:
      if (!value.is_absent()) return AppendLiteral({&typed.type->plain(), value}, depth, out);
      out += "absent";
      return;
    default:
      return AppendComposite(typed, depth, out);
  }
}

// Takes one value from the front of `leaves`, where a tuple is its fields.
void AppendLeaves(const Type& type, const Value*& leaves, std::string& out) {
  if (type.kind != Kind::kTuple) return AppendLiteral({&type, *leaves++}, 0, out);
  out += '{';
  for (const char* separator = ""; const Field& field : type.fields) {
    out += std::exchange(separator, ", ");
    AppendLeaves(*field.type, leaves, out);
  }
  out += '}';
}

void AppendEmit(std::string_view name, const Type& table, const Value* leaves, std::string& out) {
  out.append("emit ").append(name);
  for (const Field& index : table.fields) {
    out += '[';
    AppendLeaves(*index.type, leaves, out);
    out += ']';
  }
  out += " <- ";
  AppendLeaves(table.has_format ? *BasicType(Kind::kString) : *table.element.type, leaves, out);
  if (table.weight.type != nullptr) {
    out += " weight ";
    AppendLeaves(*table.weight.type, leaves, out);
  }
  out += ";\n";
}

}  // namespace

void AppendEcho(std::string_view name, const Type& table, const Value* leaves, std::string& out) {
  const size_t start = out.size();
  try {
    AppendEmit(name, table, leaves, out);
  } catch (const FatalError&) {
    out.resize(start);
    throw;
  }
}

}  // namespace szl
