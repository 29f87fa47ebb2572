#include "input/readers/log_reader.h"

#include <algorithm>
#include <utility>

namespace szl {

Status LogReader::Open(OpenFile content) {
  content_ = std::move(content);
  SZL_RETURN_IF_ERROR(OpenRecords(state_.path, ModifiedSeconds()));
  header_size_ = content_.stream->position();
  if (!is_decoded()) ReadInRanges(header_size_, state_.file->info().size);
  return {};
}

Status LogReader::SkipTo(uint64_t offset) {
  PeekableStream& stream = *content_.stream;
  while (stream.position() < header_size_ + offset) {
    SZL_ASSIGN_OR_RETURN(const std::string_view passed, stream.Peek(1));
    if (passed.empty()) break;
    stream.Skip(std::min<uint64_t>(passed.size(), header_size_ + offset - stream.position()));
  }
  return {};
}

Result<std::string_view> LogReader::Peek(uint64_t offset, size_t size) {
  if (!failure_.ok()) {
    if (!MayBeUnfinished()) return failure_;
    has_peeked_past_end_ = true;
    return std::string_view();
  }
  Status status;
  std::string_view bytes;
  if (is_decoded()) {
    status = SkipTo(offset);
    if (status.ok()) status = content_.stream->Peek(size).status();
    bytes = content_.stream->peeked().substr(0, size);
  } else {
    const uint64_t file_size = state_.file->info().size;
    const uint64_t begin = std::min(header_size_ + offset, file_size);
    peeked_.resize(std::min<uint64_t>(size, file_size - begin));
    status = state_.file->ReadAt(begin, peeked_);
    if (status.ok()) bytes = peeked_;
  }
  if (!status.ok() && !MayBeUnfinished()) return Named(status);
  has_peeked_past_end_ |= !status.ok();
  return bytes;
}

Status LogReader::Select(ReadPosition position, std::span<const std::string> directives,
                         std::optional<uint64_t> end) {
  if (!assembler_) return {};  // The failure is left to the first chunk.
  if (position.offset == 0) {
    position = assembler_->position();
    position.digest = Digest();
  }
  position.source = assembler_->position().source;
  end_ = end;
  if (is_decoded()) {
    if (const Status status = SkipTo(position.offset); !status.ok()) return Named(status);
  } else {
    const uint64_t size = state_.file->info().size;
    ReadInRanges(header_size_ + position.offset, end ? std::min(header_size_ + *end, size) : size);
  }
  const Status started = assembler_->StartAt(std::move(position), directives);
  return started.ok() ? started : Named(started);
}

Status LogReader::ReadNext(Chunk& chunk) {
  const uint64_t begin = content_.stream->position() - header_size_;
  SZL_RETURN_IF_ERROR(RecordReader::ReadNext(chunk));
  if (end_ && begin + chunk.text.size() > *end_) {
    is_cut_at_end_ = true;
    chunk.text.Resize(*end_ - std::min(*end_, begin));
  }
  return {};
}

bool LogReader::has_ended_inside_line() const {
  return has_reached_end_ && ends_records() && state_.options.format->is_text &&
         !assembler_->position().tail.ends_with('\n');
}

// An incomplete file fails only when its bytes run out, whereas a damaged one fails earlier.
bool LogReader::MayBeUnfinished() const {
  if (!state_.file) return false;
  const InputFile& file = *state_.file;
  if (file.has_changed()) return true;
  if (growth_ == Growth::kEnded) return false;
  if (is_decoded()) return file.has_run_out();
  return growth_ == Growth::kActive && !assembler_ && file.position() >= file.size();
}

void LogReader::End(Chunk& chunk) {
  if (!chunk.error.ok() && MayBeUnfinished()) {
    chunk.error = {};
    return;
  }
  has_reached_end_ = true;
  if (ends_records()) {
    chunk.place.end = FollowedBy::kEndOfFile;
  } else if (growth_ == Growth::kPaused || end_) {
    chunk.place.end = FollowedBy::kGuessedBoundary;
  }
}

}  // namespace szl
