// Records and their parts, as fields whose types their uses decide.
#pragma once

#include <string_view>

#include "query/bind/context.h"

namespace szl::query {

// A record whose members are those of `schema`. `read` gives the tuple.
const OpenField& NewRecord(Context& context, const Schema& schema, Type* tuple,
                           std::function<const Term*()> read);

struct Conversion {
  const OpenField& field;
  const Term* variable;
};

// Declares a variable that holds `text` converted according to `schema`. With `may_not_match`, the
// variable is absent, not undefined, for text of another format.
Conversion ConvertedRecord(Context& context, const Schema& schema, std::string_view name,
                           const Term* text, bool may_not_match, Span span);

Operand MemberOf(Context& context, const OpenField& parent, std::string_view name);
Operand MemberOf(Context& context, const OpenField& parent, const SchemaField& member);

// An element of an array, or a value of a map. `pick` finds it, given the type to read it as.
Operand ElementOf(Context& context, const OpenField& collection,
                  std::function<const Term*(const Type* element)> pick);

// These read a field as a collection of optional values.
const Term* ReadArray(Context& context, const OpenField& field, const Type* element);
const Term* ReadMap(Context& context, const OpenField& field, const Type* value);

// `field` in rows that have it, and otherwise `hidden`, the column that it shadows. The result has
// the type of `hidden`.
Operand FirstPresent(Context& context, const OpenField& field, const Operand& hidden);

// The kind of the basic type of this name.
Kind KindNamed(std::string_view name, Kind otherwise);

// The kind that the format declares for a field, or for its elements or keys. Where there is none,
// they are verbatim.
Kind DeclaredKind(const OpenField& field);
Kind DeclaredElementKind(const OpenField& field);
Kind DeclaredKeyKind(const OpenField& field);

bool IsDeclaredAs(const OpenField& field, SchemaField::Shape shape);

// Whether some record may hold an array or an object there, though the format does not declare one.
bool MayNest(const OpenField& field);

// A valid identifier derived from `name`.
std::string IdentifierLike(std::string_view name);

}  // namespace szl::query
