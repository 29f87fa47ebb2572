#include "input/stream.h"

namespace szl {
namespace {

constexpr size_t kReadAhead = size_t{64} << 10;

}  // namespace

Result<size_t> PeekableStream::Read(std::span<char> out) {
  if (peeked().empty() && !ended_ && out.size() >= kReadAhead) {
    SZL_ASSIGN_OR_RETURN(const size_t size, source_->Read(out));
    ended_ = size == 0;
    position_ += size;
    return size;
  }
  SZL_ASSIGN_OR_RETURN(const std::string_view ready, Peek(1));
  const size_t size = ready.copy(out.data(), out.size());
  Skip(size);
  return size;
}

Result<std::string_view> PeekableStream::Peek(size_t size) {
  while (peeked().size() < size && !ended_) {
    buffer_.DropFront(std::exchange(taken_, 0));
    SZL_ASSIGN_OR_RETURN(const size_t added, source_->Read(buffer_.Spare(kReadAhead)));
    buffer_.Resize(buffer_.size() + added);
    ended_ = added == 0;
  }
  return peeked();
}

Result<bool> PeekableStream::StartsWith(std::string_view prefix) {
  while (peeked().size() < prefix.size() && prefix.starts_with(peeked()) && !ended_) {
    SZL_RETURN_IF_ERROR(Peek(peeked().size() + 1).status());
  }
  return peeked().starts_with(prefix);
}

}  // namespace szl
