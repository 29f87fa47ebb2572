#pragma once

#include "intrinsics/intrinsic.h"

namespace szl {

Intrinsic LoadCsvIntrinsic();

}  // namespace szl
