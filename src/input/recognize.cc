#include "input/recognize.h"

#include <array>
#include <string_view>
#include <utility>

#include "codec/byte_order_mark.h"
#include "input/decoders.h"
#include "input/recognize_recordio.h"

namespace szl {
namespace {

using namespace std::string_view_literals;

using Decoder = std::unique_ptr<Stream> (*)(std::unique_ptr<PeekableStream>);

// A download is sometimes compressed twice. A file can also be made to unpack to itself.
constexpr int kMaxCompressionDepth = 4;

struct Mark {
  std::string_view bytes;
  std::string_view encoding;
};

// Longest first, since one of UTF-32's begins with one of UTF-16's.
constexpr std::array kMarks = {
    Mark{"\xFF\xFE\0\0"sv, "UTF-32"}, Mark{"\0\0\xFE\xFF"sv, "UTF-32"},
    Mark{kByteOrderMark, "UTF-8"},    Mark{"\xFF\xFE", "UTF-16"},
    Mark{"\xFE\xFF", "UTF-16"},
};

struct Unreadable {
  std::string_view magic;
  std::string_view advice;
};

constexpr std::array kUnreadable = {
    Unreadable{"\xFD"
               "7zXZ\0"sv,
               "compressed with xz; pipe it through `xz -dc`"},
    Unreadable{"\x04\x22\x4D\x18", "compressed with lz4; pipe it through `lz4 -dc`"},
    Unreadable{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
    Unreadable{"\xD0\xCF\x11\xE0\xA1\xB1", "an Office document; save it as CSV"},
    Unreadable{"PAR1\x15", "in Parquet format, which szl does not read"},
};

// A zstd file may begin with a frame to be skipped, which has one of 16 magic numbers and then its
// size. A protocol buffer in recordio could begin so too, and there only pzstd's frame counts.
Result<bool> StartsWithSkippableFrame(PeekableStream& stream, Framing framing) {
  if (framing == Framing::kRecordio) return stream.StartsWith("P*M\x18\x04\0\0\0"sv);
  SZL_ASSIGN_OR_RETURN(const std::string_view head, stream.Peek(1));
  if (head.empty() || (head[0] & 0xF0) != 0x50) return false;
  return stream.StartsWith(head[0] + std::string("*M\x18"));
}

// Null if the stream is not compressed.
Result<Decoder> FindDecompressor(PeekableStream& stream, Framing framing) {
  SZL_ASSIGN_OR_RETURN(const bool gzip, stream.StartsWith("\x1F\x8B\x08"));
  if (gzip) return DecodeGzip;
  SZL_ASSIGN_OR_RETURN(const bool zstd, stream.StartsWith("\x28\xB5\x2F\xFD"));
  SZL_ASSIGN_OR_RETURN(const bool skippable, StartsWithSkippableFrame(stream, framing));
  return zstd || skippable ? DecodeZstd : nullptr;
}

// Without a mark, UTF-16 shows itself by a NUL beside each ASCII character.
bool LooksLikeUtf16(std::string_view head, size_t nul_index) {
  constexpr size_t kSample = 16;
  if (head.size() < kSample) return false;
  for (size_t i = 0; i < kSample; i += 2) {
    const char other = head[i + 1 - nul_index];
    const bool is_text = (other >= '\t' && other <= '\r') || (other >= ' ' && other <= '~');
    if (head[i + nul_index] != '\0' || !is_text) return false;
  }
  return true;
}

bool HasAt(std::string_view head, size_t offset, std::string_view magic) {
  return head.size() >= offset && head.substr(offset).starts_with(magic);
}

Status CheckIsText(PeekableStream& stream) {
  for (const auto& [magic, advice] : kUnreadable) {
    SZL_ASSIGN_OR_RETURN(const bool matches, stream.StartsWith(magic));
    if (matches) return Error("the file is {}", advice);
  }
  const std::string_view head = stream.peeked();
  if (head.starts_with("BZh") && HasAt(head, 4, "1AY&SY")) {
    return Error("the file is compressed with bzip2; pipe it through `bzip2 -dc`");
  }
  if (HasAt(head, 257, "ustar\0"sv) || HasAt(head, 257, "ustar  \0"sv)) {
    return Error("the file is a tar archive; unpack it, or pipe it through `tar -xO`");
  }
  if (LooksLikeRecordio(head)) return Error("the file is in recordio format; give --use_recordio");
  return {};
}

Status CheckMarkSuits(const std::string& encoding, PeekableStream& stream) {
  for (const Mark& mark : kMarks) {
    SZL_ASSIGN_OR_RETURN(const bool matches, stream.StartsWith(mark.bytes));
    if (!matches) continue;
    if (encoding.empty() ? mark.bytes == kByteOrderMark : IsByteOrderMarkOf(encoding, mark.bytes))
      break;
    return Error("the file is {0} text; give --encoding={0}", mark.encoding);
  }
  return {};
}

Status CheckIsNotUtf16(std::string_view head) {
  if (LooksLikeUtf16(head, 1)) return Error("the file is UTF-16 text; give --encoding=UTF-16LE");
  if (LooksLikeUtf16(head, 0)) return Error("the file is UTF-16 text; give --encoding=UTF-16BE");
  return {};
}

Content Decoded(std::unique_ptr<Stream> stream) {
  return {.stream = std::make_unique<PeekableStream>(std::move(stream)), .is_decoded = true};
}

Status Decompress(Content& content, Framing framing) {
  for (int depth = 0; depth <= kMaxCompressionDepth; ++depth) {
    SZL_ASSIGN_OR_RETURN(const Decoder decode, FindDecompressor(*content.stream, framing));
    if (decode == nullptr) return {};
    content = Decoded(decode(std::move(content.stream)));
  }
  return Error("the file is compressed more than {} times over", kMaxCompressionDepth);
}

}  // namespace

Result<Content> Recognize(std::unique_ptr<Stream> file, const InputOptions& options) {
  Content content{.stream = std::make_unique<PeekableStream>(std::move(file))};
  if (!options.starts_mid_file) SZL_RETURN_IF_ERROR(Decompress(content, options.framing));
  if (options.framing == Framing::kRecordio) return content;

  if (!options.starts_mid_file) {
    SZL_RETURN_IF_ERROR(CheckIsText(*content.stream));
    SZL_RETURN_IF_ERROR(CheckMarkSuits(options.encoding, *content.stream));
  }
  if (!options.encoding.empty()) {
    SZL_ASSIGN_OR_RETURN(auto text, DecodeCharset(std::move(content.stream), options.encoding));
    content = Decoded(std::move(text));
  }
  if (options.starts_mid_file) return content;
  SZL_ASSIGN_OR_RETURN(const bool marked, content.stream->StartsWith(kByteOrderMark));
  if (marked) content.stream->Skip(kByteOrderMark.size());
  SZL_RETURN_IF_ERROR(CheckIsNotUtf16(content.stream->peeked()));
  return content;
}

}  // namespace szl
