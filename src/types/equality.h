#pragma once

#include "types/type.h"

namespace szl {

// Whether the language takes `a` and `b` for the same type.
bool SameType(const Type& a, const Type& b);

// As SameType, but proto tags, encodings and defaults may differ or be absent.
bool SameTypeIgnoringProto(const Type& a, const Type& b);

}  // namespace szl
