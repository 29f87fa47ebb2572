#include "input/decoders/frame_stream.h"

namespace szl {

Result<size_t> FrameStream::Read(std::span<char> out) {
  size_t size = 0;
  while (failure_.ok() && size < out.size()) {
    if (source_->peeked().empty() && !has_more_output_) {
      if (size != 0) break;
      SZL_ASSIGN_OR_RETURN(const std::string_view input, source_->Peek(1));
      if (input.empty() && !is_in_frame_) break;
      if (input.empty())
        return Error("the {} data is cut short at byte {}", name_, source_->position());
    }
    Progress progress;
    failure_ = Decode(source_->peeked(), out.subspan(size), progress);
    source_->Skip(progress.taken);
    size += progress.given;
    is_in_frame_ = progress.is_in_frame;
    has_more_output_ = is_in_frame_ && size == out.size();
  }
  // What came before a fault is given out first.
  if (size == 0 && !failure_.ok()) return failure_;
  return size;
}

}  // namespace szl
