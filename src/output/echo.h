#pragma once

#include <string>
#include <string_view>

#include "runtime/value.h"
#include "types/type.h"

namespace szl {

// Appends the line `emit name[index] <- element weight weight;`, which is what a table that is not
// aggregated prints. `leaves` are as Sink::Emit receives them. Throws FatalError, having appended
// nothing, for a value that nests too deeply or holds a function.
void AppendEcho(std::string_view name, const Type& table, const Value* leaves, std::string& out);

}  // namespace szl
