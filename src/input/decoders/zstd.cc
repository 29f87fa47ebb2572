#include <zstd.h>
#include <zstd_errors.h>

#include <new>
#include <utility>

#include "input/decoders/decoders.h"
#include "input/decoders/frame_stream.h"

namespace szl {
namespace {

class ZstdStream final : public FrameStream {
 public:
  explicit ZstdStream(std::unique_ptr<PeekableStream> source)
      : FrameStream(std::move(source), "zstd") {
    if (context_ == nullptr) throw std::bad_alloc();
    // Without this, files made by `zstd --long=31` are refused.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

 private:
  Status Decode(std::string_view in, std::span<char> out, Progress& progress) override {
    ZSTD_inBuffer input = {.src = in.data(), .size = in.size(), .pos = 0};
    ZSTD_outBuffer output = {.dst = out.data(), .size = out.size(), .pos = 0};
    const size_t code = ZSTD_decompressStream(context_.get(), &output, &input);
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation) {
      return Error("out of memory for the window of the zstd data, which may be up to 2 GiB");
    }
    progress.given = output.pos;
    if (ZSTD_isError(code) != 0) return Damaged(ZSTD_getErrorName(code));
    progress.taken = input.pos;
    progress.is_in_frame = code != 0;
    return {};
  }

  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<Stream> DecodeZstd(std::unique_ptr<PeekableStream> source) {
  return std::make_unique<ZstdStream>(std::move(source));
}

}  // namespace szl
