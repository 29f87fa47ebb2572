// libarchive reads LZ4 frames too, but takes an empty one for the end of the file.
#include <lz4frame.h>

#include <new>
#include <utility>

#include "input/decoders/decoders.h"
#include "input/decoders/frame_stream.h"

namespace szl {
namespace {

// The first byte of the magic number of a frame, or of one that is to be skipped.
bool MayStartFrame(char first) { return first == 0x04 || (first & 0xF0) == 0x50; }

class Lz4Stream final : public FrameStream {
 public:
  explicit Lz4Stream(std::unique_ptr<PeekableStream> source)
      : FrameStream(std::move(source), "LZ4") {
    LZ4F_dctx* context = nullptr;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0)
      throw std::bad_alloc();
    context_.reset(context);
  }

 private:
  Status Decode(std::string_view in, std::span<char> out, Progress& progress) override {
    // Only the zeros with which tapes and some tools pad a file may follow the last frame.
    is_padded_ |= !is_in_frame() && !MayStartFrame(in.front());
    if (is_padded_) {
      progress.taken = in.size();
      return in.find_first_not_of('\0') == in.npos ? Status() : Damaged("other data follows it");
    }
    size_t taken = in.size();
    size_t given = out.size();
    const size_t code =
        LZ4F_decompress(context_.get(), out.data(), &given, in.data(), &taken, nullptr);
    if (LZ4F_isError(code) != 0) return Damaged(LZ4F_getErrorName(code));
    progress = {taken, given, code != 0};
    return {};
  }

  std::unique_ptr<LZ4F_dctx, LZ4F_errorCode_t (*)(LZ4F_dctx*)> context_{
      nullptr, LZ4F_freeDecompressionContext};
  bool is_padded_ = false;
};

}  // namespace

std::unique_ptr<Stream> DecodeLz4(std::unique_ptr<PeekableStream> source) {
  return std::make_unique<Lz4Stream>(std::move(source));
}

}  // namespace szl
