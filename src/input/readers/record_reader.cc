#include "input/readers/record_reader.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "input/out_of_memory.h"
#include "input/recognize.h"

namespace szl {

Status RecordReader::Open(OpenFile content) {
  content_ = std::move(content);
  SZL_RETURN_IF_ERROR(OpenRecords(state_.path, ModifiedSeconds()));
  const uint64_t start = content_.stream->position();
  const uint64_t size = state_.file->size().value_or(0);
  if (!content_.is_decoded && size > start + state_.options.block_size) ReadInRanges(start, size);
  return {};
}

int64_t RecordReader::ModifiedSeconds() const {
  const FileInfo& info = state_.file->info();
  return info.is_regular() ? info.modified / 1'000'000'000 : std::time(nullptr);
}

Status RecordReader::OpenRecords(const std::string& name, int64_t modified) {
  const InputOptions& options = state_.options;
  content_.source = {.id = NewSourceId(),
                     .name = name,
                     .modified = modified,
                     .delimiter = options.delimiter.value_or(',')};
  if (options.format->is_text) SZL_RETURN_IF_ERROR(DecodeText(content_, options));
  SZL_RETURN_IF_ERROR(options.format->open(content_, options));
  next_chunk_ = 0;
  ReadPosition start = {.line = content_.lines_taken + 1,
                        .framer_state = content_.framer_state,
                        .source = std::make_shared<InputSource>(content_.source)};
  if (options.digests_content) start.digest.emplace();
  assembler_ =
      std::make_shared<Assembler>(std::move(content_.framer), name_, std::move(start), options);
  return {};
}

void RecordReader::ReadInRanges(uint64_t begin, uint64_t end) {
  const size_t block_size = state_.options.block_size;
  range_begin_ = begin;
  range_end_ = std::max(begin, end);
  parallel_chunks_ = (range_end_ - begin + block_size - 1) / block_size + 1;
}

std::string_view RecordReader::Head(size_t size) {
  if (!failure_.ok() || !assembler_) return {};
  // What could be decoded is enough: the failure comes again when the file is read.
  const Status peeked = content_.stream->Peek(size).status();
  if (content_.stream->peeked().empty()) failure_ = peeked;
  return content_.stream->peeked().substr(0, size);
}

void RecordReader::Read(Chunk& chunk) {
  chunk.assembler = assembler_;
  chunk.place = {parallel_chunks_ ? chunk.sequence : next_chunk_++};
  chunk.error = failure_;
  if (chunk.error.ok() && assembler_ && !state_.is_stopped) {
    chunk.error =
        CatchOutOfMemory([&] { return parallel_chunks_ ? ReadRange(chunk) : ReadNext(chunk); });
  }
  if (!chunk.error.ok()) chunk.text.Resize(0);
  chunk.is_end = chunk.text.empty();
  if (!chunk.is_end) return;
  chunk.place.end = FollowedBy::kUnknown;
  if (state_.is_stopped) {
    chunk.error = {};
  } else {
    End(chunk);
  }
}

void RecordReader::End(Chunk& chunk) { chunk.place.end = FollowedBy::kEndOfFile; }

// A chunk of a pipe is what has arrived, but it never spans two blocks.
Status RecordReader::ReadNext(Chunk& chunk) {
  const size_t block_size = state_.options.block_size;
  const size_t room = block_size - decoded_bytes_ % block_size;
  SZL_ASSIGN_OR_RETURN(const size_t size,
                       content_.stream->Read(chunk.text.Spare(block_size).first(room)));
  chunk.text.Resize(size);
  decoded_bytes_ += size;
  const uint64_t stored = state_.file->position();
  chunk.stored_bytes = stored - std::exchange(reported_bytes_, stored);
  return {};
}

Status RecordReader::ReadWithinRange(Chunk& chunk) const {
  const size_t block_size = state_.options.block_size;
  const uint64_t begin = std::min(range_begin_ + chunk.sequence * block_size, range_end_);
  const size_t size = std::min<uint64_t>(block_size, range_end_ - begin);
  SZL_RETURN_IF_ERROR(state_.file->ReadAt(begin, chunk.text.Spare(size)));
  chunk.text.Resize(size);
  chunk.stored_bytes = size;
  return {};
}

Status RecordReader::ReadRange(Chunk& chunk) const {
  SZL_RETURN_IF_ERROR(ReadWithinRange(chunk));
  if (chunk.sequence == 0) chunk.stored_bytes += range_begin_;  // The header.
  const bool has_last_bytes = chunk.sequence + 2 == parallel_chunks_;
  return has_last_bytes && state_.options.format->is_text ? ReadRestOfLine(chunk) : Status();
}

// The last line may have been half written when the file was opened.
Status RecordReader::ReadRestOfLine(Chunk& chunk) const {
  constexpr size_t kStep = 4096;
  for (uint64_t more = 0;
       !View(chunk.text).ends_with('\n') && more <= state_.options.max_record_size;) {
    const std::span<char> room = chunk.text.Spare(kStep);
    SZL_ASSIGN_OR_RETURN(const size_t count, state_.file->ReadPast(range_end_ + more, room));
    if (count == 0) break;
    const size_t line_end = std::string_view(room.data(), count).find('\n');
    chunk.text.Resize(chunk.text.size() + std::min(line_end, count - 1) + 1);
    more += count;
  }
  return {};
}

bool RecordReader::Assemble(Chunk& chunk, Block& block) {
  if (!chunk.assembler) {
    MakeEmpty(chunk, block);
    return true;
  }
  if (!chunk.assembler->Assemble(chunk.place, block)) return false;
  if (block.is_last) chunk.summary = chunk.assembler->position().Summary();
  return true;
}

const ReadPosition* RecordReader::position() const {
  return assembler_ && !state_.options.format->is_whole_file ? &assembler_->position() : nullptr;
}

}  // namespace szl
