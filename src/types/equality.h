// Types are compared by structure. Kind::kError equals every type, so that one mistake in a
// program draws one message.
#pragma once

#include "types/type.h"

namespace szl {

// Whether `a` and `b` are alike in all but their declared names.
bool SameType(const Type& a, const Type& b);

// As SameType, but proto tags, encodings and defaults may differ or be absent. This is the
// language's rule for assignments, arguments and operands.
bool SameTypeIgnoringProto(const Type& a, const Type& b);

}  // namespace szl
