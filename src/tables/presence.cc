#include "tables/presence.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

namespace szl {
namespace {

bool HasFlagsAmongLeaves(const Type& type) {
  return type.kind == Kind::kTuple && std::ranges::any_of(type.fields, [&](const Field& field) {
           return HasPresenceFlag(type, field) ||
                  (!field.proto.recursive && HasFlagsAmongLeaves(*field.type));
         });
}

bool HasFlagFor(const SzlType& tuple, const std::string& name) {
  bool is_found = false;
  ForEachFlaggedField(tuple, [&](size_t field) { is_found |= tuple.fields[field].name == name; });
  return is_found;
}

void AddFlag(SzlType& tuple, size_t field) {
  tuple.fields.push_back({FlagName(tuple.fields[field].name), {SzlType::Kind::kBool}});
}

void ConvertTuplePresence(const SzlType& from, const SzlType& to, SzlDecoder& in,
                          std::string& out) {
  struct Part {
    std::string_view encoded;
    bool is_set = true;
  };
  absl::InlinedVector<Part, 32> parts(ValueFieldCount(from));
  for (size_t i = 0; i < parts.size(); ++i) parts[i].encoded = in.GetEncoded(from.fields[i].type);
  ForEachFlaggedField(from, [&](size_t field) { parts[field].is_set = in.GetBool(); });

  SzlEncoder encoder(out);
  for (size_t i = 0; i < parts.size(); ++i) {
    const SzlType& type = from.fields[i].type;
    if (!type.is_optional() && to.fields[i].type.is_optional()) {
      parts[i].is_set ? encoder.PutPresent() : encoder.PutAbsent();
      if (parts[i].is_set) out += parts[i].encoded;
    } else {
      SzlDecoder part(parts[i].encoded);
      ConvertPresence(type, to.fields[i].type, part, out);
    }
  }
  ForEachFlaggedField(to, [&](size_t field) { encoder.PutBool(parts[field].is_set); });
}

}  // namespace

bool KeepsPresence(const Type& table) {
  return (table.table_kind == "collection" || table.table_kind == "rows") && !table.has_format &&
         table.destination == Destination::kAggregator;
}

bool HasPresenceFlag(const Type& tuple, const Field& field) {
  return tuple.is_proto && field.type->is_simple() && !field.name.empty() &&
         !field.proto.implicit && !field.proto.default_value;
}

bool EmitsWholeElement(const Type& table) {
  return KeepsPresence(table) && HasFlagsAmongLeaves(*table.element.type);
}

void AddPresenceFlags(const Type& type, SzlType& stored) {
  if (type.kind != Kind::kTuple) {
    if (type.kind == Kind::kMap) AddPresenceFlags(*type.key.type, stored.fields[0].type);
    if (stored.is_composite()) AddPresenceFlags(*type.element.type, stored.fields.back().type);
    return;
  }
  for (size_t i = 0; i < type.fields.size(); ++i) {
    AddPresenceFlags(*type.fields[i].type, stored.fields[i].type);
    if (HasPresenceFlag(type, type.fields[i])) AddFlag(stored, i);
  }
}

// Flags are in the order of their fields, so one walk from the end matches them all.
size_t ValueFieldCount(const SzlType& tuple) {
  const std::vector<SzlField>& fields = tuple.fields;
  size_t values = fields.size();
  if (tuple.kind != SzlType::Kind::kTuple) return values;
  for (size_t field = values; field-- > 0;) {
    const SzlField& flag = fields[values - 1];
    if (!flag.name.starts_with('.') || flag.type.kind != SzlType::Kind::kBool) break;
    if (std::string_view(flag.name).substr(1) == fields[field].name) --values;
  }
  return values;
}

SzlType TypeSeenAs(SzlType stored, UnsetFields unset) {
  if (unset == UnsetFields::kFlagged) return stored;
  const size_t values = ValueFieldCount(stored);
  ForEachFlaggedField(stored, [&](size_t field) {
    SzlType& type = stored.fields[field].type;
    if (unset == UnsetFields::kAbsent && !type.is_composite()) type = SzlType::OptionalOf(type);
  });
  stored.fields.resize(values);
  for (SzlField& field : stored.fields) field.type = TypeSeenAs(std::move(field.type), unset);
  return stored;
}

SzlType WithFlagsOf(SzlType type, const SzlType& other) {
  if (type.kind != other.kind) return type;
  const SzlType own = type;
  const size_t values = ValueFieldCount(own);
  type.fields.resize(values);
  for (size_t i = 0; i < values; ++i) {
    const std::string& name = own.fields[i].name;
    const auto same = i < other.fields.size() && other.fields[i].name == name
                          ? other.fields.begin() + static_cast<ptrdiff_t>(i)
                          : std::ranges::find(other.fields, name, &SzlField::name);
    if (same != other.fields.end())
      type.fields[i].type = WithFlagsOf(own.fields[i].type, same->type);
    if (HasFlagFor(own, name) || HasFlagFor(other, name)) AddFlag(type, i);
  }
  return type;
}

void ConvertPresence(const SzlType& from, const SzlType& to, SzlDecoder& in, std::string& out) {
  if (!from.is_composite()) return void(out += in.GetEncoded(from));
  if (from.kind == SzlType::Kind::kTuple) return ConvertTuplePresence(from, to, in, out);
  SzlEncoder encoder(out);
  if (from.is_optional()) {
    if (!in.GetPresent()) return encoder.PutAbsent();
    encoder.PutPresent();
    return ConvertPresence(from.plain(), to.plain(), in, out);
  }
  while (in.GetNext()) {
    encoder.PutNext();
    for (size_t i = 0; i < from.fields.size(); ++i)
      ConvertPresence(from.fields[i].type, to.fields[i].type, in, out);
  }
  encoder.PutEnd();
}

}  // namespace szl
