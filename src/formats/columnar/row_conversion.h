// T(input, "parquet") and T(input, "arrow"): fills a tuple from the current row's cells.
#pragma once

#include "intrinsics/call_site.h"
#include "runtime/routine.h"

namespace szl {

Status CheckRowConversion(const CallSite& site);
Routine BindRowConversion(const CallSite& site);

}  // namespace szl
