#pragma once

#include <functional>

#include "types/type.h"

namespace szl {

// The first type that satisfies `test`, among `type` and those of the elements, keys and fields
// that its values hold at any depth. Null if there is none.
const Type* FindPart(const Type& type, const std::function<bool(const Type&)>& test);

}  // namespace szl
