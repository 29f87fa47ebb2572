#pragma once

#include <span>
#include <string>

#include "base/status.h"

namespace szl {

// Loads shared objects permanently. Their static initialisers register table kinds and intrinsics,
// through symbols that the executable exports.
Status LoadPlugins(std::span<const std::string> paths);

}  // namespace szl
