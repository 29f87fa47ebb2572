#include "types/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>

namespace szl {
namespace {

std::string Quote(std::string_view text, bool is_bytes) {
  std::string out = is_bytes ? "B\"" : "\"";
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte < ' ' || byte == 0x7F || (is_bytes && byte > 0x7F)) {
      out += c == '\n' ? "\\n" : fmt::format("\\{:03o}", byte);
    } else {
      if (c == '"' || c == '\\') out += '\\';
      out += c;
    }
  }
  return out + '"';
}

std::string SpellFloat(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string SpellComponent(const Field& field) {
  return (field.name.empty() ? "" : field.name + ": ") + Spell(*field.type);
}

std::string SpellWords(const ProtoField& proto) {
  std::string out;
  if (!proto.encoding.empty()) out += " " + proto.encoding;
  if (proto.packed) out += " packed";
  if (proto.implicit) out += " implicit";
  if (!proto.oneof.empty()) out += " oneof " + proto.oneof;
  if (proto.recursive) out += " recursive";
  return out;
}

std::string SpellField(const Field& field, bool with_tag) {
  std::string out = SpellComponent(field);
  if (!field.source.empty()) out += " from " + Quote(field.source, false);
  const ProtoField& proto = field.proto;
  if (proto.default_value) out += " = " + SpellConstant(field.type->kind, *proto.default_value);
  if (proto.tag != 0 && with_tag) out += fmt::format(" @ {}", proto.tag);
  const std::string words = SpellWords(proto);
  return words.empty() ? out : out + " :" + words;
}

std::string SpellFields(const Type& type) {
  std::string out;
  const auto add = [&](const std::string& member) { out += out.empty() ? member : ", " + member; };
  auto declaration = type.declarations.begin();
  for (size_t i = 0; i <= type.fields.size(); ++i) {
    for (; declaration != type.declarations.end() && declaration->first == i; ++declaration) {
      add(declaration->second);
    }
    if (i < type.fields.size()) add(SpellField(type.fields[i], !type.has_implied_tags));
  }
  return out;
}

std::string SpellTuple(const Type& tuple) {
  const std::string fields = "{" + SpellFields(tuple) + "}";
  if (tuple.has_implied_tags) return "proto " + fields;
  return tuple.is_message ? "parsedmessage " + fields : fields;
}

std::string SpellFunction(const Type& function) {
  const Type* result = function.element.type;
  const bool has_result = result->kind != Kind::kVoid;
  return "function(" + SpellFields(function) + ")" + (has_result ? ": " + Spell(*result) : "");
}

std::string SpellAggregates(const Type& table) {
  std::vector<std::string> fields;
  for (const Field& field : table.element.type->fields) {
    fields.push_back(fmt::format("{}: {} of {}", field.name,
                                 SpellAggregate(table.aggregates[fields.size()]),
                                 Spell(*field.type)));
  }
  return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

std::string SpellTable(const Type& table) {
  std::string out = "table " + table.table_kind;
  if (!table.table_parameter.empty()) out += "(" + table.table_parameter + ")";
  for (const Field& index : table.fields) out += "[" + SpellComponent(index) + "]";
  out +=
      " of " + (table.aggregates.empty() ? SpellComponent(table.element) : SpellAggregates(table));
  if (table.weight.type != nullptr) out += " weight " + SpellComponent(table.weight);
  return out + table.table_clauses;
}

}  // namespace

std::string SpellAggregate(const sawzall::SzlAggregate& aggregate) {
  if (aggregate.parameters.empty()) return aggregate.name;
  return fmt::format("{}({})", aggregate.name, fmt::join(aggregate.parameters, ", "));
}

std::string Spell(const Type& type) { return type.name.empty() ? SpellExpanded(type) : type.name; }

std::string SpellExpanded(const Type& type) {
  switch (type.kind) {
    case Kind::kArray:
      return "array of " + SpellComponent(type.element);
    case Kind::kMap:
      return "map [" + SpellComponent(type.key) + "] of " + SpellComponent(type.element);
    case Kind::kOptional:
      return "optional " + Spell(type.plain());
    case Kind::kTuple:
      return SpellTuple(type);
    case Kind::kFunction:
      return SpellFunction(type);
    case Kind::kTable:
      return SpellTable(type);
    default:
      return std::string(BasicTypeName(type.kind));
  }
}

std::string_view BasicTypeName(Kind kind) {
  static constexpr std::array kNames = {"?",     "void",     "bool",        "int",      "uint",
                                        "float", "time",     "fingerprint", "duration", "string",
                                        "bytes", "verbatim", "number"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string SpellConstant(Kind kind, const Constant& value) {
  switch (kind) {
    case Kind::kBool:
      return value.bits != 0 ? "true" : "false";
    case Kind::kInt:
      return fmt::format("{}", static_cast<int64_t>(value.bits));
    case Kind::kUint:
      return fmt::format("{}U", value.bits);
    case Kind::kFloat:
      return SpellFloat(std::bit_cast<double>(value.bits));
    case Kind::kTime:
      return fmt::format("{}T", value.bits);
    case Kind::kFingerprint:
      return fmt::format("0x{:016x}P", value.bits);
    case Kind::kDuration:
      return fmt::format("{}ns", static_cast<int64_t>(value.bits));
    default:
      return Quote(value.text, kind == Kind::kBytes);
  }
}

}  // namespace szl
