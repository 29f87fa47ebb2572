#pragma once

#include <cstdint>

#include "runtime/value.h"
#include "types/type.h"

namespace szl {

// The language's `==`.
bool Equal(const Type& type, const Value& a, const Value& b);

// Negative, zero or positive, for a basic type, a number or a duration. NaN comes after every other
// float. CompareValues in codec/natural_order.h takes the other ordered types too.
int Compare(Kind kind, const Value& a, const Value& b);

// Agrees with Equal. For hash tables in memory: it may change between releases.
uint64_t Hash(const Type& type, const Value& value);

}  // namespace szl
