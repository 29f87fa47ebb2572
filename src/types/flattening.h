#pragma once

#include "base/status.h"
#include "types/type.h"

namespace szl {

// For code that takes a tuple apart, and the tuples among its fields, and so on. Fails if that
// would never end, or would give too many fields: a few declarations can describe billions.
Status CheckFlattens(const Type& type);

}  // namespace szl
