#pragma once

#include <functional>

#include "types/type.h"

namespace szl {

// Whether `test` holds for `type`, or for the type of anything that a value of it can contain.
bool AnyPart(const Type& type, const std::function<bool(const Type&)>& test);

}  // namespace szl
