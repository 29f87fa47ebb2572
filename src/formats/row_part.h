// One task's part of a file of rows below a header. The file is split at line ends, which may lie
// in quoted cells, so each cut moves on to the start of a row. The two tasks beside a cut see the
// same bytes after it, and so agree on where that is.
#pragma once

#include <functional>
#include <string_view>

#include "formats/format.h"

namespace szl {

// Given the text from the start of a line, returns the offset of the start of a row.
using RowStartFinder = std::function<size_t(std::string_view text)>;

// Call once the header has been read, if `options.part_length` is set.
Status KeepRowsOfPart(OpenFile& file, const FormatOptions& options, RowStartFinder find_row_start);

// A line may start inside a quoted cell or outside, so this follows both cases until they agree. If
// they never do, as where nothing is quoted, it takes the line for a row. Were that wrong, the part
// before would end with an open quote, which is an error.
size_t FindCsvRowStart(std::string_view text, char delimiter);

}  // namespace szl
