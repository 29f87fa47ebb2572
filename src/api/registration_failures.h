#pragma once

#include <functional>

#include "base/status.h"

namespace szl {

// Gives the first failure of the REGISTER_SZL_ macros that run on this thread during `load`.
Status CatchRegistrationFailure(const std::function<void()>& load);

}  // namespace szl
