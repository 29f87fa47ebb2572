#pragma once

#include <memory>

#include "formats/format.h"
#include "formats/framing/framer.h"

namespace szl {

// A record is a line that matches the pattern, and all that follow until the next. Lines before the
// first match are a record too. Fails if the pattern is not valid.
Result<std::unique_ptr<Framer>> NewMultilineFramer(const std::string& pattern);

// Sets the source's warning if several lines have been peeked, and none starts a record.
void WarnIfNoLineStarts(OpenFile& file, const std::string& pattern);

// For a part of a file that was cut at line ends. Drops the lines that finish the last record of
// the part before, and reads on past the part's length to finish its own.
Status KeepRecordsOfPart(OpenFile& file, const FormatOptions& options);

}  // namespace szl
