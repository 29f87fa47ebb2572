#pragma once

#include "runtime/context.h"
#include "runtime/number.h"
#include "types/type.h"

namespace szl {

// An int, a uint or a float as a number.
inline Number NumberOf(Kind kind, const Value& value) {
  if (kind == Kind::kFloat) return Number::Float(value.as_float());
  return kind == Kind::kInt ? Number::Int(value.as_int()) : Number::Uint(value.word);
}

// A count since 1970, whose size shows its unit. False, with the cause, if it is no such time, or
// looks meant for a date.
bool TimeOfCount(Context& context, Number count, Value& result);

// The number as an int, a uint or a float. An integer loses the fraction. False, with the cause, if
// it is out of range.
bool NarrowNumber(Context& context, Number number, Kind kind, Value& result);

}  // namespace szl
