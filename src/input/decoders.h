// Streams that decode another. Their errors give the place in what they read.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "input/stream.h"

namespace szl {

// All the members or frames of a compressed file.
std::unique_ptr<Stream> DecodeGzip(std::unique_ptr<PeekableStream> source);
std::unique_ptr<Stream> DecodeZstd(std::unique_ptr<PeekableStream> source);

// Text in the character set that iconv calls `encoding`, as UTF-8.
Result<std::unique_ptr<Stream>> DecodeCharset(std::unique_ptr<PeekableStream> source,
                                              const std::string& encoding);

// Whether these bytes are the byte order mark of that character set.
bool IsByteOrderMarkOf(const std::string& encoding, std::string_view bytes);

}  // namespace szl
