#pragma once

#include <cstdint>

#include "runtime/value.h"
#include "types/type.h"

namespace szl {

// The language's `==`.
bool Equal(const Type& type, const Value& a, const Value& b);

// Negative, zero or positive, for a basic type. NaN comes after every other float.
int Compare(Kind kind, const Value& a, const Value& b);

// Agrees with Equal. For hash tables in memory: it may change between releases.
uint64_t Hash(const Type& type, const Value& value);

}  // namespace szl
