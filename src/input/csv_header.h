#pragma once

#include <cstdint>

#include "base/status.h"
#include "input/options.h"
#include "input/stream.h"
#include "runtime/context.h"

namespace szl {

// Takes from `stream` the header and all above it, and records the header and its separator in
// `source`. Returns the number of lines taken. A file of blank rows has no header, and no error.
Result<uint64_t> ReadCsvHeader(PeekableStream& stream, const InputOptions& options,
                               InputSource& source);

}  // namespace szl
