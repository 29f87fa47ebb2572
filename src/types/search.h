#pragma once

#include <functional>

#include "types/type.h"

namespace szl {

// The first type that passes `test`, of `type` and those of anything that a value of it can
// contain. Null if there is none.
const Type* FindPart(const Type& type, const std::function<bool(const Type&)>& test);

inline bool AnyPart(const Type& type, const std::function<bool(const Type&)>& test) {
  return FindPart(type, test) != nullptr;
}

}  // namespace szl
