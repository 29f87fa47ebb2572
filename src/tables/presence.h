// A proto tuple knows which of its fields were set, and a `collection` or `rows` table must not
// forget that, or a missing size would be exported as 0. So there its stored form ends with a
// *flag* for each such field: `proto {status: int, size: int}` is stored as
// `{status: int, size: int, .status: bool, .size: bool}`. The values stay too, since the original's
// output and `finally` show a field's default.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "tables/public_names.h"
#include "types/type.h"

namespace szl {

bool KeepsPresence(const Type& table);

// A field has no flag if its default is a true value: one that was declared, or the zero that
// proto3 does not send. Nor has an array or a tuple, whose parts may have their own.
bool HasPresenceFlag(const Type& tuple, const Field& field);

// Whether an emit's leaves, into which tuples are taken apart, would lose some flags. One more leaf
// then follows them: the whole element.
bool EmitsWholeElement(const Type& table);

// `stored` is what DescribeValue gives for `type`.
void AddPresenceFlags(const Type& type, SzlType& stored);

inline std::string FlagName(const std::string& field) { return '.' + field; }

// How many fields of a stored tuple precede its flags.
size_t ValueFieldCount(const SzlType& tuple);

// Calls `visit` with the place of each field that has a flag, in order.
void ForEachFlaggedField(const SzlType& tuple, const auto& visit) {
  const size_t values = ValueFieldCount(tuple);
  for (size_t field = 0, flag = values; field < values && flag < tuple.fields.size(); ++field) {
    if (std::string_view(tuple.fields[flag].name).substr(1) != tuple.fields[field].name) continue;
    visit(field);
    ++flag;
  }
}

// How a reader wants the fields that were not set.
enum class UnsetFields : uint8_t { kFlagged, kDefault, kAbsent };

SzlType TypeSeenAs(SzlType stored, UnsetFields unset);

// `type`, with any more flags that the fields of those names have in `other`.
SzlType WithFlagsOf(SzlType type, const SzlType& other);

// Copies a value between two types that these functions have made of one another. A field that had
// no flag counts as set.
void ConvertPresence(const SzlType& from, const SzlType& to, SzlDecoder& in, std::string& out);

}  // namespace szl
