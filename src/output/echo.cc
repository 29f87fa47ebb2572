#include "output/echo.h"

#include <utility>

#include "codec/value_text.h"
#include "output/numbers.h"

namespace szl {
namespace {

using Kind = SzlType::Kind;

void AppendLiteral(const SzlType& type, SzlDecoder& in, std::string& out);

// The original shows each byte as a signed number.
void AppendBytes(std::string_view bytes, std::string& out) {
  out += "bytes({";
  for (const char* separator = ""; const char byte : bytes) {
    out += std::exchange(separator, ", ");
    AppendDecimal(int{static_cast<int8_t>(byte)}, out);
  }
  out += "})";
}

void AppendContainer(const SzlType& type, SzlDecoder& in, std::string& out) {
  out += '{';
  bool is_empty = true;
  while (in.GetNext()) {
    if (!std::exchange(is_empty, false)) out += ", ";
    AppendLiteral(type.fields[0].type, in, out);
    if (type.kind != Kind::kMap) continue;
    out += ": ";
    AppendLiteral(type.fields[1].type, in, out);
  }
  out += is_empty && type.kind == Kind::kMap ? ":}" : "}";
}

void AppendTuple(const SzlType& type, SzlDecoder& in, std::string& out) {
  out += '{';
  for (const char* separator = ""; const SzlField& field : type.fields) {
    out += std::exchange(separator, ", ");
    AppendLiteral(field.type, in, out);
  }
  out += '}';
}

void AppendLiteral(const SzlType& type, SzlDecoder& in, std::string& out) {
  switch (type.kind) {
    case Kind::kBool:
      out += in.GetBool() ? "true" : "false";
      return;
    case Kind::kInt:
      return AppendDecimal(in.GetInt(), out);
    case Kind::kUint:
      return AppendDecimal(in.GetUint(), out);
    case Kind::kFloat:
      return AppendFloat(in.GetFloat(), out);
    case Kind::kTime:
      AppendDecimal(in.GetUint(), out);
      out += 'T';
      return;
    case Kind::kFingerprint:
      return AppendFingerprintLiteral(in.GetUint(), out);
    case Kind::kString:
      return AppendStringLiteral(in.GetString(), out);
    case Kind::kBytes:
      return AppendBytes(in.GetBytes(), out);
    case Kind::kArray:
    case Kind::kMap:
      return AppendContainer(type, in, out);
    case Kind::kTuple:
      return AppendTuple(type, in, out);
  }
}

}  // namespace

void AppendEcho(std::string_view table, const SzlTableType& type, std::string_view key,
                const SzlEmit& emit, std::string& out) {
  out.append("emit ").append(table);
  SzlDecoder indices(key);
  for (const SzlField& index : type.indices) {
    out += '[';
    AppendLiteral(index.type, indices, out);
    out += ']';
  }
  out += " <- ";
  SzlDecoder element(emit.element);
  AppendLiteral(type.element.type, element, out);
  if (type.weight) {
    out += " weight ";
    SzlDecoder weight(emit.weight);
    AppendLiteral(type.weight->type, weight, out);
  }
  out += ";\n";
}

}  // namespace szl
