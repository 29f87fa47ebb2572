#pragma once

#include <span>

#include "runtime/value.h"

namespace szl {

// Takes the owner from `values` and from all that they reach, so that threads can share them. Their
// heap must then be kept, and never used again.
void Freeze(std::span<Value> values);

}  // namespace szl
