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

// quantities.cc: numbers and durations.
Routine BindToNumber(const CallSite& site);    // From int, uint or float.
Routine BindFromNumber(const CallSite& site);  // To the same.
Routine BindNumberToTime(const CallSite& site);
Routine BindTimeToDuration(const CallSite& site);
Routine BindDurationToTime(const CallSite& site);

// verbatim.cc
// Text to a value that it spells, strictly. If the result is optional, a placeholder is absent.
Routine BindTextToValue(const CallSite& site);
Routine BindToVerbatim(const CallSite& site);
Routine BindTextToBytes(const CallSite& site);  // Or to verbatim.
Routine BindVerbatimToString(const CallSite& site);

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
