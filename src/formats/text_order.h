// How untyped text compares, and which text only seems to have an order: `$900` sorts after
// `$1200`, and `9/3/24` after `12/1/24`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "intrinsics/intrinsic.h"

namespace szl {

// The formats of `parsetime` that fit a date such as 05/01/2025, which is January to some and May
// to others, or a time of day such as 9:05.
std::vector<std::string> TimeFormatsOf(std::string_view text);

// The `$` of $12, or the ` kg` of 12 kg. Empty if the text is no such amount.
std::string_view UnitOf(std::string_view text);

Intrinsic CompareValuesIntrinsic();
Intrinsic SameValueIntrinsic();
Intrinsic SortableIntrinsic();

}  // namespace szl
