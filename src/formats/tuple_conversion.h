// T(text, "NAME") for a tuple, or an optional one, and a format that has a RecordParser.
#pragma once

#include "formats/format.h"
#include "intrinsics/call_site.h"
#include "runtime/routine.h"

namespace szl {

Routine BindTupleConversion(const Format& format, const CallSite& site);

}  // namespace szl
