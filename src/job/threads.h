#pragma once

#include <functional>

#include "base/status.h"

namespace szl {

// Runs `body` on a detached thread, with a stack deep enough for a recursive program. Under a limit
// on address space, the `threads` that are to be started share a part of it.
Status StartThread(std::function<void()> body, int threads = 1);

}  // namespace szl
