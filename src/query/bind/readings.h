// Reads an operand as the kind that its use needs. Each function reports an error if the operand
// cannot be converted.
#pragma once

#include <string>

#include "query/bind/context.h"

namespace szl::query {

constexpr bool IsNumeric(Kind kind) {
  return kind == Kind::kInt || kind == Kind::kUint || kind == Kind::kFloat || kind == Kind::kNumber;
}
constexpr bool IsText(Kind kind) {
  return kind == Kind::kString || kind == Kind::kBytes || kind == Kind::kVerbatim;
}

// The operand's natural kind, before any conversion. It is kVoid for the literal `absent`.
Kind KindOf(const Operand& operand);
Appearance AppearanceOf(const Operand& operand);
// Null unless it is a literal.
const Constant* ConstantOf(const Operand& operand);

// Reads the operand as KindOf(operand).
const Term* Read(Context& context, const Operand& operand);

// `kind` must be a basic type, not an array, map or tuple.
const Term* Read(Context& context, const Operand& operand, Kind kind);

// As any of the numeric kinds: its own, if it has one.
const Term* ReadNumeric(Context& context, const Operand& operand);

// For arithmetic: as a number, unless it is or appears to be a time or a duration.
const Term* ReadQuantity(Context& context, const Operand& operand);

// For a key, or for what `unique` counts.
const Term* ReadKey(Context& context, const Operand& operand);

// Respells text that appears to be a spreadsheet's numbers, so that it reads and sorts by value.
const Term* WithPlainNumbers(Context& context, const Term* text, Span span);

// Text such as `$12` or `9/3/24` has an order that is not that of its values. It is refused here if
// the sample shows it. If there is no sample to go by, each value needs a check.
struct SortKey {
  const Term* value;
  bool needs_check;
};
SortKey ReadSortKey(Context& context, const Operand& operand);
const Term* WithOrderChecked(Context& context, const Term* text, Span span);

// A sort key with its check, for `min`, `max` and `<`.
const Term* ReadOrdered(Context& context, const Operand& operand);
// The order of two untyped texts, as -1, 0, 1 or absent.
const Term* CompareUntyped(Context& context, const Operand& a, const Operand& b);

// The kind that a quoted constant reads as: a number, a time, a duration or else a string.
Kind KindOfText(std::string_view text);

// "a number", "a time" and so on.
std::string Describe(Kind kind);

}  // namespace szl::query
