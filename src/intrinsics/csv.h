#pragma once

#include <vector>

#include "base/status.h"
#include "intrinsics/call_site.h"
#include "intrinsics/intrinsic.h"
#include "runtime/routine.h"

namespace szl {

// splitcsvline and splitcsv.
std::vector<Intrinsic> CsvIntrinsics();

// T(row, "csv"), where the row is bytes or a string and T a tuple of basic types.
Status CheckCsvConversion(const CallSite& site);
Routine BindCsvConversion(const CallSite& site);

}  // namespace szl
