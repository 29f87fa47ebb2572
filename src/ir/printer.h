#pragma once

#include <string>

#include "ir/module.h"

namespace szl::ir {

std::string Print(const Module& module);

}  // namespace szl::ir
