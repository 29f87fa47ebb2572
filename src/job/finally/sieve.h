// A block often drops most rows, as `where n > 9` does, or emits them to a table that keeps the
// best ten. Which rows matter does not depend on their order. So the block first runs as a trial
// over the unsorted table, on all threads, with emits that only mark their row. Then the marked
// rows alone are sorted, and the real run does with them just what it would have done with the
// whole table.
#pragma once

#include <optional>

#include "base/notices.h"
#include "job/finally/crew.h"

namespace szl {

// The rows that matter, of those that are still unsorted. Nothing if many do, or if the trial
// fails. `notices` gets those of the trial.
std::optional<Rows> Sieve(const IndependentWalk& walk, const Rows& rows, Notices& notices);

}  // namespace szl
