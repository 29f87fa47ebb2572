#pragma once

#include <memory>

#include "formats/format.h"

namespace szl {

// Rewrites CSV with a different quote character, no quoting, or an escape character as RFC 4180, so
// that the framer and parser need only one dialect. Line numbers are preserved.
std::unique_ptr<Stream> DecodeCsvDialect(std::unique_ptr<PeekableStream> source, char delimiter,
                                         const FormatOptions& options);

}  // namespace szl
