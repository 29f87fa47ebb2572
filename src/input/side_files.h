#pragma once

#include <vector>

#include "intrinsics/intrinsic.h"

namespace szl {

// The functions that read a file as a job reads its input, or that look at its path.
std::vector<Intrinsic> SideFileIntrinsics();

}  // namespace szl
