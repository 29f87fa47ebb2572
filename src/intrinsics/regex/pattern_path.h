#pragma once

#include <optional>
#include <span>
#include <vector>

#include "intrinsics/regex/simple_pattern.h"
#include "runtime/routine.h"

namespace szl {

// Kernels that match `pattern`, or none if it is beyond them. With `groups`, which are ascending,
// the result is that of matchstrs with just those elements set. Without, it is that of match.
FastPath PatternPath(const SimplePattern& pattern, std::optional<std::span<const size_t>> groups);

// One pattern of saw() or its kin. Each of `groups` makes a piece; 0 is the whole match.
struct PatternCut {
  SimplePattern pattern;
  std::vector<size_t> groups;
};

// Kernels that make these cuts in turn in an argument, or none if it is beyond them. The result is
// an array of all the pieces, with just those at `indices` set. They give up if a pattern fails.
FastPath CutsPath(size_t argument, std::span<const PatternCut* const> cuts,
                  std::span<const size_t> indices);

}  // namespace szl
