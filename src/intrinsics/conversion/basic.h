// The conversions between basic types. Each takes the value, and then its parameter if the site has
// one. A parameter that is not valid makes the result undefined.
#pragma once

#include "intrinsics/call_site.h"
#include "runtime/routine.h"

namespace szl {

// numbers.cc
Routine BindSameBits(const CallSite& site);
Routine BindIntegerToFloat(const CallSite& site);
Routine BindFloatToInteger(const CallSite& site);
Routine BindStringToInteger(const CallSite& site);  // Also to fingerprint.
Routine BindIntegerToString(const CallSite& site);
Routine BindStringToFloat(const CallSite& site);
Routine BindStringToBool(const CallSite& site);

// packed_integers.cc
Routine BindIntegerToBytes(const CallSite& site);  // Also from fingerprint.
Routine BindBytesToInteger(const CallSite& site);  // Also to fingerprint.

// encodings.cc
Routine BindBytesToString(const CallSite& site);
Routine BindStringToBytes(const CallSite& site);
Routine BindStringToCodes(const CallSite& site);
Routine BindCodesToString(const CallSite& site);
Routine BindDisplay(const CallSite& site);  // Any value to its text.

}  // namespace szl
