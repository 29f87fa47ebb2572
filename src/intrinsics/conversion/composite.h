// The conversions that build an array, map or tuple by converting its parts.
#pragma once

#include <vector>

#include "intrinsics/call_site.h"
#include "runtime/routine.h"

namespace szl {

// Whether an array of `optional verbatim` is read as one of optional numbers, times or the like. An
// absent element stays absent.
bool ReadsOptionalTexts(const Type& from, const Type& to);

// The conversions of the elements that a conversion of an array needs: one for an array, one for a
// map's key and one for its value, or one for each field of a tuple.
std::vector<CallSite> ElementConversions(const CallSite& site);

Routine BindArrayToArray(const CallSite& site);
Routine BindArrayToMap(const CallSite& site);
Routine BindArrayToTuple(const CallSite& site);

// Between types that differ only in what they say about protobuf, or not at all.
Routine BindRetype(const CallSite& site);

}  // namespace szl
