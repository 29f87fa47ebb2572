#pragma once

#include "ir/module.h"

namespace szl::ir {

// Sends jumps straight to where they end up, and removes unreachable instructions and jumps to the
// next one. This lets lowering emit its patterns without looking at what surrounds them.
void Prune(Function& function);

}  // namespace szl::ir
