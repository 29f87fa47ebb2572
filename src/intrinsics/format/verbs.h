#pragma once

#include <string>

#include "intrinsics/display.h"
#include "intrinsics/format/template.h"
#include "runtime/value.h"

namespace szl {

// Appends what the verb makes of a value of the type that it takes. `display` serves `%t`.
void AppendVerb(const Verb& verb, const Value& value, Display& display, std::string& out);

}  // namespace szl
