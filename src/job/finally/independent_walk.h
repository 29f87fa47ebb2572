// Most `finally` blocks, and all that a query makes, treat each row of one table as the main
// program treats a record: they keep nothing from one row to the next, and can only emit.
//
//   finally {
//     all := total[];
//     for (page, n in hits)
//       if (n > all / 100) emit popular[page] <- n;
//   }
//
// Such a block may be run on any part of the table at a time, on any thread, and more than once.
#pragma once

#include <cstddef>
#include <optional>

#include "check/tree.h"

namespace szl {

// The table that the block walks in that way, if it does. Any other that it reads has no indices.
std::optional<size_t> IndependentWalkOf(const tree::Program& program,
                                        const tree::FinallyBlock& block);

}  // namespace szl
