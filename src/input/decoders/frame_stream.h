#pragma once

#include <memory>
#include <string_view>

#include "formats/framing/stream.h"

namespace szl {

// A series of compressed frames, which a library decodes a piece at a time.
class FrameStream : public Stream {
 public:
  FrameStream(std::unique_ptr<PeekableStream> source, std::string_view name)
      : source_(std::move(source)), name_(name) {}

  Result<size_t> Read(std::span<char> out) final;

 protected:
  struct Progress {
    size_t taken = 0;
    size_t given = 0;
    bool is_in_frame = false;
  };

  bool is_in_frame() const { return is_in_frame_; }

  Status Damaged(std::string_view cause) const {
    return Error("the {} data is damaged after byte {}: {}", name_, source_->position(), cause);
  }

 private:
  virtual Status Decode(std::string_view in, std::span<char> out, Progress& progress) = 0;

  std::unique_ptr<PeekableStream> source_;
  std::string_view name_;
  bool is_in_frame_ = false;
  bool has_more_output_ = false;
  Status failure_;
};

}  // namespace szl
