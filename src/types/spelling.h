#pragma once

#include <string>

#include "types/type.h"

namespace szl {

// The type as a program would write it, using declared names: what `%T` prints.
std::string Spell(const Type& type);

// With declared names replaced by their definitions: what `%#T` prints.
std::string SpellExpanded(const Type& type);

}  // namespace szl
