#pragma once

#include "base/status.h"
#include "ir/module.h"

namespace szl::ir {

// Checks each instruction against its shape in ops.def. A failure is a bug in lowering.
Status Verify(const Module& module);

}  // namespace szl::ir
