#pragma once

#include <string>
#include <string_view>

#include "base/status.h"

namespace szl {

// The text of --explain: what a predeclared name means, or for an empty one, all such names.
Result<std::string> Explain(std::string_view name);

}  // namespace szl
