// convert(T, value, parameters...), also written T(value, parameters...) or left implicit. In the
// CallSite, the first argument is the value, the others are the parameters, and the result is T.
#pragma once

#include "base/status.h"
#include "intrinsics/call_site.h"
#include "runtime/routine.h"

namespace szl {

// Why the language has no such conversion, or why its parameters are wrong.
Status CheckConversion(const CallSite& site);

// CheckConversion must have accepted the site.
Routine BindConversion(const CallSite& site);

}  // namespace szl
