#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

#include "input/decoders/decoders.h"

namespace szl {
namespace {

class Inflater {
 public:
  Inflater() {
    if (inflateInit(&state_) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&state_); }

  // Moves both past what was used, and returns zlib's code.
  int Run(std::string_view& in, std::span<char>& out) {
    state_.next_in = reinterpret_cast<const Bytef*>(in.data());
    state_.avail_in = static_cast<uInt>(in.size());
    state_.next_out = reinterpret_cast<Bytef*>(out.data());
    state_.avail_out = static_cast<uInt>(out.size());
    const int code = inflate(&state_, Z_NO_FLUSH);
    in.remove_prefix(in.size() - state_.avail_in);
    out = out.last(state_.avail_out);
    if (code == Z_STREAM_END) inflateReset(&state_);
    return code;
  }

 private:
  z_stream state_ = {};
};

class ZlibStream final : public Stream {
 public:
  explicit ZlibStream(std::unique_ptr<PeekableStream> source) : source_(std::move(source)) {}

  Result<size_t> Read(std::span<char> out) override {
    std::span<char> room = out;
    while (room.size() == out.size()) {
      SZL_ASSIGN_OR_RETURN(const std::string_view input, source_->Peek(1));
      if (input.empty() && code_ == Z_STREAM_END) break;
      std::string_view rest = input;
      code_ = inflater_.Run(rest, room);
      source_->Skip(input.size() - rest.size());
      if (code_ != Z_OK && code_ != Z_STREAM_END) {
        return Error("the zlib data is {} at byte {}", input.empty() ? "cut short" : "damaged",
                     source_->position());
      }
    }
    return out.size() - room.size();
  }

 private:
  std::unique_ptr<PeekableStream> source_;
  Inflater inflater_;
  int code_ = Z_OK;
};

}  // namespace

std::unique_ptr<Stream> DecodeZlib(std::unique_ptr<PeekableStream> source) {
  return std::make_unique<ZlibStream>(std::move(source));
}

// Text can start with "x^", which is a valid zlib header, and almost any bytes inflate for a while.
// So control characters are required too.
Result<bool> StartsWithZlib(PeekableStream& stream) {
  SZL_ASSIGN_OR_RETURN(std::string_view head, stream.Peek(1));
  // The first byte names the method in its low half, and the size of the window in its high half.
  if (head.empty() || (head[0] & 0x8F) != Z_DEFLATED) return false;
  SZL_ASSIGN_OR_RETURN(head, stream.Peek(2));
  if (std::ranges::none_of(head.substr(0, 256),
                           [](uint8_t c) { return c < '\t' || (c > '\r' && c < ' '); }))
    return false;
  std::array<char, 4096> text;
  std::span<char> room = text;
  const bool has_usual_window = head[0] == 'x';
  const int code = Inflater().Run(head, room);
  // Other windows are rare and their headers spell common letters, so they need more proof.
  return code == Z_STREAM_END || (code == Z_OK && (has_usual_window || room.empty()));
}

}  // namespace szl
