#include "sawzall/type.h"

#include <fmt/ranges.h>

#include "sawzall/encoding.h"
#include "tables/presence.h"
#include "tables/type_rules.h"
#include "types/spelling.h"

namespace sawzall {
namespace {

using enum SzlType::Kind;

constexpr const char* kKindNames[] = {"bool",        "int",      "uint",   "float",    "time",
                                      "fingerprint", "string",   "bytes",  "array",    "map",
                                      "tuple",       "optional", "number", "verbatim", "duration"};

constexpr uint64_t kPatternBit = 64;  // Beside a stored field's kind.

std::string Spell(const SzlField& field) {
  const std::string type = field.type.ToString();
  return (field.name.empty() ? "" : field.name + ": ") +
         (field.is_pattern ? "pattern(" + type + ")" : type);
}

std::string SpellAggregates(const SzlTableType& table) {
  std::vector<std::string> fields;
  for (const SzlField& field : table.element.type.fields) {
    fields.push_back(fmt::format("{}: {} of {}", field.name,
                                 szl::SpellAggregate(table.aggregates[fields.size()]),
                                 field.type.ToString()));
  }
  return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

void PutAggregate(SzlEncoder& out, const SzlAggregate& aggregate) {
  out.PutString(aggregate.name);
  for (const double parameter : aggregate.parameters) {
    out.PutNext();
    out.PutFloat(parameter);
  }
  out.PutEnd();
}

SzlAggregate GetAggregate(SzlDecoder& in) {
  SzlAggregate aggregate{.name = std::string(in.GetString())};
  while (in.GetNext()) aggregate.parameters.push_back(in.GetFloat());
  return aggregate;
}

std::string SpellRanking(const SzlRanking& ranking) {
  std::string text;
  if (!ranking.sort.empty()) text += fmt::format(" sort({})", fmt::join(ranking.sort, ", "));
  if (!ranking.limit) return text;
  text += fmt::format(" limit({}", *ranking.limit);
  for (const std::string& column : ranking.limit_by) text += ", " + column;
  return text + ")";
}

// It starts with an empty name, which no aggregate has.
void PutRanking(SzlEncoder& out, const SzlRanking& ranking) {
  out.PutString("");
  for (const std::vector<std::string>* names : {&ranking.sort, &ranking.limit_by}) {
    for (const std::string& name : *names) {
      out.PutNext();
      out.PutString(name);
    }
    out.PutEnd();
  }
  out.PutBool(ranking.limit.has_value());
  if (ranking.limit) out.PutUint(*ranking.limit);
}

SzlRanking GetRanking(SzlDecoder& in) {
  SzlRanking ranking;
  in.GetString();
  for (std::vector<std::string>* names : {&ranking.sort, &ranking.limit_by}) {
    while (in.GetNext()) names->emplace_back(in.GetString());
  }
  if (in.GetBool()) ranking.limit = in.GetUint();
  return ranking;
}

void PutFields(SzlEncoder& out, const std::vector<SzlField>& fields);

void PutField(SzlEncoder& out, const SzlField& field) {
  out.PutString(field.name);
  out.PutUint(static_cast<uint64_t>(field.type.kind) | (field.is_pattern ? kPatternBit : 0));
  if (field.type.is_composite()) PutFields(out, field.type.fields);
}

void PutFields(SzlEncoder& out, const std::vector<SzlField>& fields) {
  for (const SzlField& field : fields) {
    out.PutNext();
    PutField(out, field);
  }
  out.PutEnd();
}

std::vector<SzlField> GetFields(SzlDecoder& in, int depth);

SzlField GetField(SzlDecoder& in, int depth) {
  SzlField field{.name = std::string(in.GetString())};
  const uint64_t stored = in.GetUint();
  const uint64_t kind = stored & ~kPatternBit;
  field.is_pattern = stored != kind;
  if (kind >= std::size(kKindNames) || depth > szl::kMaxTypeDepth) in.Fail();
  if (!in.ok()) return field;

  SzlType& type = field.type;
  type.kind = static_cast<SzlType::Kind>(kind);
  if (type.is_composite()) type.fields = GetFields(in, depth + 1);
  if ((type.kind == kArray || type.is_optional()) && type.fields.size() != 1) in.Fail();
  if (in.ok() && type.plain().is_optional()) in.Fail();
  if (type.kind == kMap && type.fields.size() != 2) in.Fail();
  return field;
}

std::vector<SzlField> GetFields(SzlDecoder& in, int depth) {
  std::vector<SzlField> fields;
  while (in.GetNext()) fields.push_back(GetField(in, depth));
  return fields;
}

}  // namespace

SzlType SzlType::OptionalOf(SzlType type) {
  if (type.is_optional()) return type;
  return {kOptional, {{"", std::move(type)}}};
}

std::string SzlType::ToString() const {
  if (is_optional()) return "optional " + Spell(fields[0]);
  if (kind == kArray) return "array of " + Spell(fields[0]);
  if (kind == kMap) return "map[" + Spell(fields[0]) + "] of " + Spell(fields[1]);
  if (kind != kTuple) return kKindNames[static_cast<size_t>(kind)];
  std::string text = "{";
  const size_t values = szl::ValueFieldCount(*this);
  for (size_t i = 0; i < values; ++i) text += (i > 0 ? ", " : "") + Spell(fields[i]);
  return (values < fields.size() ? "proto " : "") + text + "}";
}

bool SzlType::operator==(const SzlType& other) const {
  return kind == other.kind && fields == other.fields;
}

std::string SzlTableType::ToString() const {
  std::string text = "table " + kind;
  if (parameter) text += "(" + std::to_string(*parameter) + ")";
  for (const SzlField& index : indices) text += "[" + Spell(index) + "]";
  text += " of " + (aggregates.empty() ? Spell(element) : SpellAggregates(*this));
  if (weight) text += " weight " + Spell(*weight);
  return text + SpellRanking(ranking);
}

std::string SzlTableType::Serialize() const {
  std::string bytes;
  SzlEncoder out(bytes);
  out.PutString(kind);
  out.PutBool(parameter.has_value());
  if (parameter) out.PutInt(*parameter);
  PutFields(out, indices);
  PutField(out, element);
  out.PutBool(weight.has_value());
  if (weight) PutField(out, *weight);
  for (const SzlAggregate& aggregate : aggregates) PutAggregate(out, aggregate);
  if (ranking != SzlRanking()) PutRanking(out, ranking);
  return bytes;
}

Result<SzlTableType> SzlTableType::Parse(std::string_view bytes) {
  SzlDecoder in(bytes);
  SzlTableType type{.kind = std::string(in.GetString())};
  if (in.GetBool()) type.parameter = in.GetInt();
  type.indices = GetFields(in, 0);
  type.element = GetField(in, 0);
  if (in.GetBool()) type.weight = GetField(in, 0);
  while (!SzlDecoder(in).GetString().empty()) type.aggregates.push_back(GetAggregate(in));
  if (!in.rest().empty()) type.ranking = GetRanking(in);
  if (!type.aggregates.empty() && type.aggregates.size() != type.element.type.fields.size())
    in.Fail();
  if (!in.Finish().ok()) return Status::Error("the stored table type is damaged");
  return type;
}

}  // namespace sawzall
