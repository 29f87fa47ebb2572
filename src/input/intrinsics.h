#pragma once

#include <vector>

#include "intrinsics/intrinsic.h"

namespace szl {

// The functions that know of files and their formats, and so lie above the layer `intrinsics`.
std::vector<Intrinsic> InputIntrinsics();

}  // namespace szl
