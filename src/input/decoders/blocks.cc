// The forms that are a series of separately compressed blocks: Snappy's framing format, and
// Hadoop's codecs for Snappy and LZ4.

#include <lz4.h>
#include <snappy.h>

#include <bit>
#include <cstring>

#include "formats/framing/protobuf_evidence.h"
#include "input/decoders/decoders.h"

namespace szl {
namespace {

// Hadoop's blocks are 256 KiB unless a site asks for more.
constexpr size_t kMaxBlockSize = size_t{64} << 20;

uint32_t WordOf(std::string_view bytes, std::endian order) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  return order == std::endian::big ? __builtin_bswap32(word) : word;
}

bool UncompressSnappy(std::string_view packed, size_t most, std::string& out) {
  size_t size = 0;
  return snappy::GetUncompressedLength(packed.data(), packed.size(), &size) && size <= most &&
         snappy::Uncompress(packed.data(), packed.size(), &out);
}

// A Hadoop file does not say which codec it has.
bool UnpackHadoopChunk(std::string_view packed, size_t most, std::string& out) {
  if (UncompressSnappy(packed, most, out)) return !out.empty();
  out.resize(most);
  const int size = LZ4_decompress_safe(packed.data(), out.data(), static_cast<int>(packed.size()),
                                       static_cast<int>(most));
  out.resize(std::max(size, 0));
  return size > 0;
}

class BlockStream : public Stream {
 public:
  BlockStream(std::unique_ptr<PeekableStream> source, std::string_view name)
      : source_(std::move(source)), name_(name) {}

  Result<size_t> Read(std::span<char> out) final {
    while (given_ == block_.size()) {
      SZL_ASSIGN_OR_RETURN(const std::string_view more, source_->Peek(1));
      if (more.empty()) return MayEnd() ? Result<size_t>(0) : Fault("cut short");
      given_ = 0;
      block_.clear();
      SZL_RETURN_IF_ERROR(Unpack(block_));
    }
    const size_t size = block_.copy(out.data(), out.size(), given_);
    given_ += size;
    return size;
  }

 protected:
  // Valid until the next call.
  Result<std::string_view> Take(size_t size) {
    if (size > 2 * kMaxBlockSize) return Fault("damaged");
    SZL_ASSIGN_OR_RETURN(const std::string_view bytes, source_->Peek(size));
    if (bytes.size() < size) return Fault("cut short");
    source_->Skip(size);
    return bytes.substr(0, size);
  }

  Status Fault(std::string_view what) const {
    return Error("the {} data is {} at byte {}", name_, what, source_->position());
  }

 private:
  virtual Status Unpack(std::string& block) = 0;
  virtual bool MayEnd() const { return true; }

  std::unique_ptr<PeekableStream> source_;
  std::string_view name_;
  std::string block_;
  size_t given_ = 0;
};

// A block is its unpacked size, and then chunks that each follow their packed size.
class HadoopBlockStream final : public BlockStream {
 public:
  using BlockStream::BlockStream;

 private:
  Status Unpack(std::string& block) override {
    SZL_ASSIGN_OR_RETURN(const std::string_view size, Take(4));
    if (left_ == 0) {
      left_ = WordOf(size, std::endian::big);
      return left_ > kMaxBlockSize ? Fault("damaged") : Status();
    }
    SZL_ASSIGN_OR_RETURN(const std::string_view packed, Take(WordOf(size, std::endian::big)));
    if (!UnpackHadoopChunk(packed, left_, block)) return Fault("damaged");
    left_ -= block.size();
    return {};
  }

  bool MayEnd() const override { return left_ == 0; }

  size_t left_ = 0;  // Of the current block.
};

// A frame is a type, a size in three bytes, and for data a masked CRC-32C.
class SnappyFrameStream final : public BlockStream {
 public:
  using BlockStream::BlockStream;

 private:
  enum FrameType : uint8_t { kPacked, kPlain, kFirstSkippable = 0x80 };

  Status Unpack(std::string& block) override {
    SZL_ASSIGN_OR_RETURN(const std::string_view header, Take(4));
    const uint32_t word = WordOf(header, std::endian::little);
    const uint8_t type = word & 0xFF;
    SZL_ASSIGN_OR_RETURN(const std::string_view frame, Take(word >> 8));
    if (type >= kFirstSkippable) return {};
    if (type > kPlain || frame.size() < 4) return Fault("damaged");
    if (type == kPlain) block = frame.substr(4);
    if (type == kPacked && !UncompressSnappy(frame.substr(4), kMaxBlockSize, block))
      return Fault("damaged");
    return MaskedCrc(block) == WordOf(frame, std::endian::little) ? Status() : Fault("damaged");
  }
};

}  // namespace

std::unique_ptr<Stream> DecodeSnappyFrames(std::unique_ptr<PeekableStream> source) {
  return std::make_unique<SnappyFrameStream>(std::move(source), "Snappy");
}

std::unique_ptr<Stream> DecodeHadoopBlocks(std::unique_ptr<PeekableStream> source) {
  return std::make_unique<HadoopBlockStream>(std::move(source), "Snappy or LZ4");
}

Result<bool> StartsWithHadoopBlock(PeekableStream& stream) {
  SZL_ASSIGN_OR_RETURN(std::string_view head, stream.Peek(1));
  if (head.empty() || static_cast<uint8_t>(head[0]) > kMaxBlockSize >> 24) return false;
  SZL_ASSIGN_OR_RETURN(head, stream.Peek(8));
  // A part with no records is one empty block, and parts may be joined.
  size_t start = 0;
  while (head.substr(start).starts_with(std::string_view("\0\0\0\0", 4))) start += 4;
  if (head.size() < start + 8) return head.size() == 4 && start == 4;
  const size_t size = WordOf(head.substr(start), std::endian::big);
  const size_t packed_size = WordOf(head.substr(start + 4), std::endian::big);
  if (size > kMaxBlockSize || packed_size > snappy::MaxCompressedLength(size)) return false;
  SZL_ASSIGN_OR_RETURN(head, stream.Peek(start + 8 + packed_size));
  std::string block;
  return head.size() >= start + 8 + packed_size &&
         UnpackHadoopChunk(head.substr(start + 8, packed_size), size, block);
}

}  // namespace szl
