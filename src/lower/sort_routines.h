// A stable merge sort that stops whenever it needs a comparison, for sort() and sortx() with a
// function. Whatever the answers are, it ends after about n log2 n of them, with each element once.
#pragma once

#include "ir/module.h"
#include "types/type.h"

namespace szl::lower {

// (array): the state of the sort, as bytes.
ir::NamedRoutine BeginSort();

// (state, order): whether another comparison is needed. The first two words of the state are then
// the indices of the elements to compare. `order` is the answer to the previous one, if any.
ir::NamedRoutine AdvanceSort();

// Both take (state, array).
ir::NamedRoutine SortedIndices();
ir::NamedRoutine SortedElements(const Type& array);

}  // namespace szl::lower
