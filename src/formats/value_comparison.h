// How a query compares two fields of no type. The language's own `<` and `==` on verbatim text are
// those of keys, which tell 5.50 from 5.5 and put `NA` above every number.
#pragma once

#include "intrinsics/intrinsic.h"

namespace szl {

Intrinsic CompareValuesIntrinsic();
Intrinsic SameValueIntrinsic();

}  // namespace szl
