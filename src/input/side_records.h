#pragma once

#include "intrinsics/intrinsic.h"

namespace szl {

// loadrecords(T, file, key)
Intrinsic LoadRecordsIntrinsic();

}  // namespace szl
