// The routines behind the operators on numbers and durations. Each takes (left, right).
#pragma once

#include "check/tree.h"
#include "ir/module.h"

namespace szl::lower {

// A result that does not fit its type is undefined: unlike ints, these never wrap.
ir::NamedRoutine Arithmetic(tree::BinaryOp op, Kind left, Kind right);

ir::NamedRoutine CompareNumbers(tree::BinaryOp op);

}  // namespace szl::lower
