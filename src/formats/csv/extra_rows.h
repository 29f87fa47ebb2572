// Detects rows that people add to spreadsheets and that are not data: units below the header, and
// totals at the end. Either could be data after all, so the job stops and asks instead of dropping
// them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "formats/format.h"

namespace szl {

// `rows` are the first below the header.
Status CheckHasNoUnitsRow(std::span<const std::string> rows, char delimiter);

// `tail` is the end of the file, and may start within a row.
Status CheckHasNoTotalRow(std::string_view tail, char delimiter, const FormatOptions& options);

}  // namespace szl
