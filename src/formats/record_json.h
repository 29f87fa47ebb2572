#pragma once

#include "intrinsics/intrinsic.h"

namespace szl {

// recordjson(), which writes a record whose fields are not known beforehand as a JSON object.
Intrinsic RecordJsonIntrinsic();

}  // namespace szl
