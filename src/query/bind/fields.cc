#include "query/bind/fields.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "formats/field_names.h"
#include "query/bind/appearance.h"
#include "query/bind/readings.h"
#include "runtime/names.h"
#include "types/spelling.h"

namespace szl::query {
namespace {

const SchemaField* SampledElements(const OpenField& collection) {
  const SchemaField* sampled = collection.sampled;
  const bool has_elements = sampled != nullptr && sampled->members.size() == 1 &&
                            sampled->shape != SchemaField::Shape::kObject;
  return has_elements ? sampled->members.data() : nullptr;
}

// The tuple's field that reads `name` as this type. It is added if there is none.
const Field& FieldFor(Type& tuple, std::string_view name, const Type* type) {
  const auto known = std::ranges::find_if(tuple.fields, [&](const Field& field) {
    return field.type == type && (field.source.empty() ? field.name : field.source) == name;
  });
  if (known != tuple.fields.end()) return *known;
  Field field = {.type = type};
  const auto is_taken = [&](const std::string& each) {
    return std::ranges::count(tuple.fields, each, &Field::name) != 0;
  };
  field.name = IdentifierLike(name);
  const Kind kind = type->plain().kind;
  if (is_taken(field.name) && !HasNoParts(kind))
    field.name += kind == Kind::kArray ? "_items" : "_members";
  field.name = FreeName(field.name, is_taken);
  if (field.name != name) field.source = name;
  return tuple.fields.emplace_back(std::move(field));
}

Operand PartitionOf(TermPool& terms, std::string_view name, const SchemaField& sampled) {
  Term* value = terms.Call(terms.OptionalOf(Kind::kVerbatim), "partition", {terms.String(name)});
  value->is_invariant = false;
  value->appearance = AppearanceOf(&sampled);
  return {.term = value};
}

Operand NewMember(Context& context, const OpenField& parent, std::string_view name,
                  const SchemaField* sampled) {
  TermPool& terms = context.terms;
  if (sampled != nullptr && sampled->is_partition) {
    context.plan.traits.partitions.insert(sampled->name);
    return PartitionOf(terms, name, *sampled);
  }
  Layout& layout = *parent.layout;
  if (layout.tuple == nullptr) layout.tuple = terms.NewTuple();
  OpenField member = {.layout = &layout.members[std::string(name)],
                      .schema = parent.schema,
                      .sampled = sampled,
                      .path = (parent.path.empty() ? "" : parent.path + '.') + std::string(name)};
  // Some records may write `{"log.level": ...}` for what others nest.
  if (sampled == nullptr) member.sampled = parent.schema->Find(member.path);
  member.is_seen = member.sampled != nullptr || parent.schema->is_positional;
  member.appearance = AppearanceOf(member.sampled);
  // The column that the parent shadows may have this member.
  if (parent.alternatives && parent.alternatives->second.field != nullptr) {
    const Operand hidden = MemberOf(context, *parent.alternatives->second.field, name);
    member.is_seen |= hidden.field == nullptr || hidden.field->is_seen;
  }
  if (parent.carrier != nullptr) {
    member.carrier = parent.carrier;
    member.uncarried = NewMember(context, *parent.uncarried, name, sampled).field;
  }
  member.read = [&terms, &parent, tuple = layout.tuple, name = std::string(name),
                 appearance = member.appearance](const Type* type) {
    Term* value = terms.Member(parent.read(terms.OptionalOf(tuple)), FieldFor(*tuple, name, type));
    value->appearance = appearance;
    return value;
  };
  if (sampled != nullptr && sampled->falls_back_on_partition) {
    member.read = [&context, read = std::move(member.read),
                   partition = PartitionOf(terms, name, *sampled)](const Type* type) {
      const Term* own = read(type);
      const Kind kind = type->plain().kind;
      return HasNoParts(kind) ? context.terms.Conditional(context.terms.Present(own), own,
                                                          Read(context, partition, kind))
                              : own;
    };
  }
  return {.field = &context.fields.emplace_back(std::move(member))};
}

}  // namespace

const OpenField& NewRecord(Context& context, const Schema& schema, Type* tuple,
                           std::function<const Term*()> read) {
  return context.fields.emplace_back(
      OpenField{.read = [read = std::move(read)](const Type*) { return read(); },
                .layout = &context.layouts.emplace_back(Layout{tuple}),
                .schema = &schema,
                .is_seen = true});
}

Conversion ConvertedRecord(Context& context, const Schema& schema, std::string_view name,
                           const Term* text, bool may_not_match, Span span) {
  TermPool& terms = context.terms;
  Plan& plan = context.plan;
  Type* tuple = terms.NewTuple();
  const Type* type = may_not_match ? terms.OptionalOf(tuple) : tuple;
  const std::string type_name =
      plan.ClaimName(absl::ascii_toupper(name[0]) + std::string(name.substr(1)));
  plan.named_types.emplace_back(type_name, type);

  Terms arguments = {text, terms.String(schema.converter->name)};
  if (!schema.pattern.empty()) arguments.push_back(terms.String(schema.pattern));
  Term* conversion = terms.Call(type, type_name, std::move(arguments));
  At(span, conversion, "--ignore_undefs passes over such records");
  Variable& variable = terms.NewVariable(plan.ClaimName(name));
  variable.value = conversion;
  variable.is_record = !may_not_match;
  const Term* record = terms.Refer(variable, conversion->type);
  const bool is_input = &schema == context.options.schema;
  const auto read = [&plan, record, is_input] {
    plan.traits.reads_fields |= is_input;
    return record;
  };
  return {NewRecord(context, schema, tuple, read), record};
}

Operand MemberOf(Context& context, const OpenField& parent, std::string_view name) {
  const SchemaField* sampled = nullptr;
  if (parent.path.empty()) {
    sampled = parent.schema->Find(name);
  } else if (parent.sampled != nullptr && parent.sampled->shape == SchemaField::Shape::kObject) {
    sampled = FindField(parent.sampled->members, name);
  }
  return NewMember(context, parent, name, sampled);
}

Operand MemberOf(Context& context, const OpenField& parent, const SchemaField& member) {
  return NewMember(context, parent, member.name, &member);
}

Operand ElementOf(Context& context, const OpenField& collection,
                  std::function<const Term*(const Type* element)> pick) {
  std::unique_ptr<Layout>& layout = collection.layout->elements;
  if (layout == nullptr) layout = std::make_unique<Layout>();
  const SchemaField* sampled = SampledElements(collection);
  OpenField element = {.read = std::move(pick),
                       .layout = layout.get(),
                       .schema = collection.schema,
                       .sampled = sampled,
                       .path = collection.path,
                       .is_seen = true,
                       .appearance = AppearanceOf(sampled)};
  return {.field = &context.fields.emplace_back(std::move(element))};
}

const Term* ReadArray(Context& context, const OpenField& field, const Type* element) {
  return field.read(context.terms.OptionalOf(context.terms.ArrayOf(element)));
}

const Term* ReadMap(Context& context, const OpenField& field, const Type* value) {
  const Type* map = context.terms.MapOf(BasicType(DeclaredKeyKind(field)), value);
  return field.read(context.terms.OptionalOf(map));
}

Operand FirstPresent(Context& context, const OpenField& field, const Operand& hidden) {
  Kind kind = KindOf(hidden);
  if (hidden.term != nullptr && !HasNoParts(kind)) {
    const Term* own = field.read(context.terms.OptionalOf(&hidden.term->type->plain()));
    return {hidden.span, context.terms.Conditional(context.terms.Present(own), own, hidden.term)};
  }
  // Take the shadowed column's type, unless that is a text field: the field that shadows it may
  // have members, so it must stay untyped.
  if (kind != Kind::kVerbatim && kind != Kind::kVoid && (hidden.term != nullptr || !IsText(kind))) {
    if (IsNumeric(kind)) kind = Kind::kNumber;
    const Operand own = {.span = hidden.span, .field = &field};
    const Term* has_own = context.terms.Present(Read(context, own));
    const Term* value = Read(context, own, kind);
    return {hidden.span, context.terms.Conditional(has_own, value, Read(context, hidden, kind))};
  }

  OpenField either = field;
  either.alternatives =
      std::make_shared<std::pair<Operand, Operand>>(Operand{hidden.span, nullptr, &field}, hidden);
  either.appearance = hidden.field != nullptr ? hidden.field->appearance : AppearanceOf(hidden);
  const SchemaField* sampled = hidden.field != nullptr ? hidden.field->sampled : nullptr;
  if (sampled != nullptr && sampled->shape != SchemaField::Shape::kValue &&
      IsDeclaredAs(*hidden.field, sampled->shape)) {
    either.schema = hidden.field->schema;
    either.sampled = sampled;
  }
  either.is_seen = hidden.field == nullptr || hidden.field->is_seen;
  either.read = [&context, &field, hidden](const Type* type) -> const Term* {
    const Term* own = field.read(type);
    const Term* other = nullptr;
    if (hidden.field != nullptr && (HasNoParts(type->plain().kind) ||
                                    !hidden.field->schema->is_closed || hidden.field->is_seen)) {
      other = hidden.field->read(type);
    } else if (hidden.field == nullptr && type->plain().kind == Kind::kVerbatim) {
      other = Read(context, hidden, Kind::kVerbatim);
    }
    TermPool& terms = context.terms;
    return other == nullptr ? own : terms.Conditional(terms.Present(own), own, other);
  };
  return {.field = &context.fields.emplace_back(std::move(either))};
}

Kind KindNamed(std::string_view name, Kind otherwise) {
  for (auto i = static_cast<uint8_t>(Kind::kBool); HasNoParts(Kind{i}); ++i) {
    if (BasicTypeName(Kind{i}) == name) return Kind{i};
  }
  return otherwise;
}

Kind DeclaredKind(const OpenField& field) {
  return KindNamed(field.sampled == nullptr ? "" : field.sampled->type, Kind::kVerbatim);
}

Kind DeclaredElementKind(const OpenField& field) {
  const SchemaField* elements = SampledElements(field);
  return KindNamed(elements == nullptr ? "" : elements->type, Kind::kVerbatim);
}

Kind DeclaredKeyKind(const OpenField& field) {
  return KindNamed(field.sampled == nullptr ? "" : field.sampled->key_type, Kind::kVerbatim);
}

bool IsDeclaredAs(const OpenField& field, SchemaField::Shape shape) {
  return field.sampled != nullptr && field.sampled->shape == shape &&
         (!field.schema->has_lines || DeclaredElementKind(field) != Kind::kVerbatim);
}

bool MayNest(const OpenField& field) {
  const Schema& schema = *field.schema;
  if (field.sampled != nullptr && field.sampled->shape != SchemaField::Shape::kValue) return true;
  // Formats with a RecordParser yield only flat text fields.
  return !schema.is_closed && schema.converter->new_parser == nullptr;
}

std::string IdentifierLike(std::string_view name) {
  if (StartsName(name) && IsWord(name)) return std::string(name);
  const std::string identifier = FieldNameFor(name);
  return identifier.empty() ? "value" : identifier;
}

}  // namespace szl::query
