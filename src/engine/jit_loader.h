#pragma once

#include "base/status.h"
#include "jit/interface.h"

namespace szl {

// Loads ../lib/szl/szl-jit.so, relative to the program or library that holds this code.
Result<jit::Compile> LoadJit();

}  // namespace szl
