#pragma once

#include <functional>

#include "base/status.h"

namespace szl {

// How many threads can run at once, given the process's affinity and its control group's quota.
int AvailableCores();

// Runs `body` on a detached thread, with a stack deep enough for a recursive program.
Status StartThread(std::function<void()> body);

}  // namespace szl
