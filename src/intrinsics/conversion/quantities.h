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

// The number as an int, a uint or a float. An integer loses the fraction. False, with the cause, if
// it is out of range.
bool NarrowNumber(Context& context, Number number, Kind kind, Value& result);

}  // namespace szl
