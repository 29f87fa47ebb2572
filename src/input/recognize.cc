#include "input/recognize.h"

#include <array>
#include <bit>
#include <string_view>
#include <utility>

#include "codec/byte_order_mark.h"
#include "formats/framing/protobuf_evidence.h"
#include "input/decoders/archive.h"
#include "input/decoders/decoders.h"
#include "simd/chunk.h"

namespace szl {
namespace {

using namespace std::string_view_literals;

using Decoder = std::unique_ptr<Stream> (*)(std::unique_ptr<PeekableStream>);

// A download is sometimes compressed twice. The limit stops a crafted file that unpacks to itself.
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
    Unreadable{"\xD0\xCF\x11\xE0\xA1\xB1", "an Office document; save it as CSV"},
    Unreadable{"PAR1\x15", "in Parquet format; give --format=parquet"},
    Unreadable{"ARROW1\0\0"sv, "in Arrow format; give --format=arrow"},
    Unreadable{"\xFF\xFF\xFF\xFF", "an Arrow stream; give --format=arrow"},
    Unreadable{"Obj\x01", "in Avro format, which szl does not read; export it as JSON"},
    Unreadable{"SEQ\x06", "a Hadoop SequenceFile; pipe it through `hadoop fs -text`"},
    Unreadable{"SEQ\x05", "a Hadoop SequenceFile; pipe it through `hadoop fs -text`"},
    Unreadable{"RCF\x01", "a Hive RCFile, which szl does not read; export it as CSV or JSON"},
    Unreadable{"\x89SZL", "saved results; print them with `szl dump`"},
    Unreadable{"\x89LZO", "compressed with lzop; pipe it through `lzop -dc`"},
    Unreadable{"\x82SNAPPY", "compressed by snappy-java, whose framing szl does not read"},
    Unreadable{"7z\xBC\xAF\x27\x1C", "a 7-Zip archive; pipe it through `7z x -so`"},
    Unreadable{"Rar!\x1A\x07", "a RAR archive; unpack it"},
    Unreadable{"SQLite format 3\0"sv, "an SQLite database; export it as CSV"},
    Unreadable{"LPKSHHRH", "a systemd journal; pipe it through `journalctl -o json --file`"},
    Unreadable{"ElfFile\0"sv, "a Windows event log; export it as CSV or JSON"},
    Unreadable{"\xD4\xC3\xB2\xA1", "a packet capture; pipe it through `tshark -r`"},
};

// A zstd file may begin with a frame to be skipped, which has one of 16 magic numbers and then its
// size. A protocol buffer in recordio could begin so too, and there only pzstd's frame counts.
Result<bool> StartsWithSkippableFrame(PeekableStream& stream, bool is_text) {
  if (!is_text) return stream.StartsWith("P*M\x18\x04\0\0\0"sv);
  SZL_ASSIGN_OR_RETURN(const std::string_view head, stream.Peek(1));
  if (head.empty() || (head[0] & 0xF0) != 0x50) return false;
  return stream.StartsWith(head[0] + std::string("*M\x18"));
}

bool HasAt(std::string_view head, size_t offset, std::string_view magic) {
  return head.size() >= offset && head.substr(offset).starts_with(magic);
}

// Null if the stream is not compressed.
Result<Decoder> FindDecompressor(PeekableStream& stream, const Format& format) {
  static constexpr std::pair<std::string_view, Decoder> kMagics[] = {
      {"\x1F\x8B\x08", DecodeGzip},
      {"\x28\xB5\x2F\xFD", DecodeZstd},
      {"\xFD"
       "7zXZ\0"sv,
       DecodeWithLibarchive},
      {"\x04\x22\x4D\x18", DecodeLz4},
      {"\x02\x21\x4C\x18", DecodeWithLibarchive},
      {"\x1F\x9D\x90", DecodeWithLibarchive},
      {"LZIP\x01", DecodeWithLibarchive},
      {"\xFF\x06\0\0sNaPpY"sv, DecodeSnappyFrames},
  };
  for (const auto& [magic, decoder] : kMagics) {
    SZL_ASSIGN_OR_RETURN(const bool matches, stream.StartsWith(magic));
    if (matches) return decoder;
  }
  const std::string_view head = stream.peeked();
  if (head.starts_with("BZh") && (HasAt(head, 4, "1AY&SY") || HasAt(head, 4, "\x17rE8P")))
    return DecodeWithLibarchive;
  SZL_ASSIGN_OR_RETURN(const bool skippable, StartsWithSkippableFrame(stream, format.is_text));
  if (skippable) return DecodeZstd;
  if (format.starts_arbitrarily) return nullptr;
  SZL_ASSIGN_OR_RETURN(const bool zlib, StartsWithZlib(stream));
  if (zlib) return DecodeZlib;
  if (!format.is_text) return nullptr;
  SZL_ASSIGN_OR_RETURN(const bool lzma, stream.StartsWith("]\0\0"sv));
  if (lzma && HasAt(stream.peeked(), 5, "\xFF\xFF\xFF\xFF")) return DecodeWithLibarchive;
  SZL_ASSIGN_OR_RETURN(const bool hadoop, StartsWithHadoopBlock(stream));
  return hadoop ? DecodeHadoopBlocks : nullptr;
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

// Text may use a few control characters, as Hive does for separators, and a log may quote some
// junk. Packed or random bytes have many kinds of them, and have them all over. `head` is padded.
bool LooksBinary(std::string_view head) {
  constexpr size_t kLookedAt = 4096;
  constexpr int kMostKindsInText = 6;
  constexpr size_t kFewestBytesPerControlInText = 50;
  head = head.substr(0, kLookedAt);
  uint32_t kinds = 0;
  size_t count = 0;
  for (size_t base = 0; base < head.size(); base += simd::kChunkSize) {
    const simd::BaselineChunk chunk(&head[base]);
    uint64_t controls = chunk.AtMost(' ' - 1) & simd::FirstBits(head.size() - base);
    if (controls != 0) controls &= ~chunk.Between('\a', '\r') & ~chunk.Equal('\x1B');
    for (; controls != 0; controls &= controls - 1, ++count)
      kinds |= uint32_t{1} << head[base + std::countr_zero(controls)];
  }
  return std::popcount(kinds) > kMostKindsInText &&
         count * kFewestBytesPerControlInText > head.size();
}

Status CheckIsText(PeekableStream& stream) {
  for (const auto& [magic, advice] : kUnreadable) {
    SZL_ASSIGN_OR_RETURN(const bool matches, stream.StartsWith(magic));
    if (matches) return Error("the file is {}", advice);
  }
  const std::string_view head = stream.peeked();
  const auto is_control = [](uint8_t c) { return c < '\t' || (c > '\r' && c < '\x1B'); };
  if (head.starts_with("ORC") && std::ranges::any_of(head.substr(0, 16), is_control)) {
    return Error("the file is in ORC format, which szl does not read; export it as CSV or JSON");
  }
  if (HasFourByteSizes(head, 0, std::endian::big))
    return Error("the file is protocol buffers after four-byte sizes; give --format=be32");
  if (HasFourByteSizes(head, 1, std::endian::big))
    return Error("the file is gRPC messages; give --format=grpc");
  if (LooksLikeTfrecord(head)) return Error("the file is TFRecord; give --format=tfrecord");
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

}  // namespace

Status Decompress(OpenFile& file, const InputOptions& options) {
  if (options.starts_mid_file) return {};
  for (int depth = 0; depth <= kMaxCompressionDepth; ++depth) {
    SZL_ASSIGN_OR_RETURN(const Decoder decode, FindDecompressor(*file.stream, *options.format));
    if (decode == nullptr) return {};
    file.Decode(decode(std::move(file.stream)));
  }
  return Error("the file is compressed more than {} times over", kMaxCompressionDepth);
}

Result<bool> IsArchive(PeekableStream& stream) {
  SZL_ASSIGN_OR_RETURN(const bool is_zip, stream.StartsWith("PK\x03\x04"));
  return is_zip || Archive::StartsOne(stream.peeked());
}

Status DecodeText(OpenFile& file, const InputOptions& options) {
  if (!options.starts_mid_file) {
    SZL_RETURN_IF_ERROR(CheckIsText(*file.stream));
    SZL_RETURN_IF_ERROR(CheckMarkSuits(options.encoding, *file.stream));
  }
  if (!options.encoding.empty()) {
    SZL_ASSIGN_OR_RETURN(auto text, DecodeCharset(std::move(file.stream), options.encoding));
    file.Decode(std::move(text));
  }
  if (options.starts_mid_file) return BeginText(file, *options.format, options);
  SZL_ASSIGN_OR_RETURN(const bool marked, file.stream->StartsWith(kByteOrderMark));
  if (marked) file.stream->Skip(kByteOrderMark.size());
  SZL_RETURN_IF_ERROR(CheckIsNotUtf16(file.stream->peeked()));
  SZL_RETURN_IF_ERROR(BeginText(file, *options.format, options));
  if (!LooksBinary(file.stream->peeked())) return {};
  return Error("the file is binary, not text; unpack it, or give its --format");
}

}  // namespace szl
