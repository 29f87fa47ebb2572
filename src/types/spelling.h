#pragma once

#include <string>
#include <string_view>

#include "types/type.h"

namespace szl {

// The type as a program would write it, using declared names: what `%T` prints.
std::string Spell(const Type& type);
std::string SpellAggregate(const sawzall::SzlAggregate& aggregate);

// With the type's own name replaced by its definition: what `%#T` prints.
std::string SpellExpanded(const Type& type);

// The name of a kind up to kBytes, such as "int".
std::string_view BasicTypeName(Kind kind);

// A literal of the basic type `kind` that has this value.
std::string SpellConstant(Kind kind, const Constant& value);

}  // namespace szl
