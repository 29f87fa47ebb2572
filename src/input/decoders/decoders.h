// Streams that decode another. Their errors give the place in what they read.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "formats/framing/stream.h"

namespace szl {

// All the members or frames of a compressed file.
std::unique_ptr<Stream> DecodeGzip(std::unique_ptr<PeekableStream> source);
std::unique_ptr<Stream> DecodeZstd(std::unique_ptr<PeekableStream> source);
std::unique_ptr<Stream> DecodeLz4(std::unique_ptr<PeekableStream> source);

std::unique_ptr<Stream> DecodeZlib(std::unique_ptr<PeekableStream> source);
std::unique_ptr<Stream> DecodeSnappyFrames(std::unique_ptr<PeekableStream> source);

// bzip2, xz, lzip, compress, and LZ4's legacy frames.
std::unique_ptr<Stream> DecodeWithLibarchive(std::unique_ptr<PeekableStream> source);

// The blocks of Hadoop's Snappy and LZ4 codecs.
std::unique_ptr<Stream> DecodeHadoopBlocks(std::unique_ptr<PeekableStream> source);

// These two have no magic number, so they are told by decoding their start.
Result<bool> StartsWithZlib(PeekableStream& stream);
Result<bool> StartsWithHadoopBlock(PeekableStream& stream);

// Text in the character set that iconv calls `encoding`, as UTF-8.
Result<std::unique_ptr<Stream>> DecodeCharset(std::unique_ptr<PeekableStream> source,
                                              const std::string& encoding);

// Whether these bytes are the byte order mark of that character set.
bool IsByteOrderMarkOf(const std::string& encoding, std::string_view bytes);

}  // namespace szl
