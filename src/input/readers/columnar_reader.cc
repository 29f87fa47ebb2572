#include "input/readers/columnar_reader.h"

#include <utility>

#include "base/url.h"

namespace szl {

Status ColumnarReader::Open(OpenFile content) {
  if (state_.options.row_stream) return OpenColumns(nullptr);
  const InputFile& file = *state_.file;
  if (file.info().type == FileInfo::Type::kOther) return {};  // Such as /dev/null.
  if (!content.is_decoded && file.local_file() != nullptr) return OpenColumns(file.local_file());
  if (!content.is_decoded && IsUrl(state_.path) && NeedOf(state_.options) == Need::kEnds)
    return OpenObject();
  SZL_ASSIGN_OR_RETURN(const File copy,
                       CopyToTemporaryFile(*content.stream, state_.options.temp_dir));
  return OpenColumns(&copy);
}

Status ColumnarReader::OpenColumns(const File* file) {
  if (file != nullptr) file->Seek(0);
  if (file != nullptr && state_.options.digests_content) {
    SZL_ASSIGN_OR_RETURN(to_digest_, file->Share());
  }
  SZL_ASSIGN_OR_RETURN(
      columns_,
      ColumnarFile::Open(file, {.id = NewSourceId(), .name = state_.path}, state_.options));
  if (columns_->part_count()) parallel_chunks_ = *columns_->part_count() + 1;
  return {};
}

Status ColumnarReader::OpenObject() {
  SZL_ASSIGN_OR_RETURN(columns_, ColumnarFile::OpenInRanges(
                                     state_.file->stored(),
                                     {.id = NewSourceId(), .name = state_.path}, state_.options));
  parallel_chunks_ = *columns_->part_count() + 1;
  return {};
}

Result<InputSummary> ColumnarReader::Summarize() const {
  // An object's version stands for its bytes, most of which are never fetched.
  if (!to_digest_)
    return InputSummary{name_, *state_.file->size(), state_.file->info().identity.inode};
  ReadPosition position = {.source = std::make_shared<InputSource>(InputSource{.name = name_})};
  Checksum checksum;
  for (std::string room(state_.options.block_size, '\0'); !state_.is_stopped;) {
    SZL_ASSIGN_OR_RETURN(const size_t size, to_digest_->ReadAt(position.offset, room));
    if (size == 0) break;
    position.Pass({room.data(), size});
    checksum.Add({room.data(), size});
  }
  InputSummary summary = position.Summary();
  summary.digest = checksum.crc;
  return summary;
}

void ColumnarReader::Read(Chunk& chunk) {
  chunk.error = state_.is_stopped ? Status() : failure_;
  if (columns_ && !state_.is_stopped) {
    Result<ColumnarFile::Part> part = columns_->Take(chunk.sequence);
    if (!part.ok()) chunk.error = Named(part.status());
    if (part.ok()) chunk.rows = *std::move(part);
  }
  chunk.is_end = !chunk.rows;
  if (parallel_chunks_) return;
  decoded_bytes_ += state_.options.block_size;
  if (chunk.is_end && state_.file) chunk.stored_bytes = state_.file->size().value_or(0);
}

bool ColumnarReader::Assemble(Chunk& chunk, Block& block) {
  MakeEmpty(chunk, block);
  // Checksum the file with the first chunk, so that other threads decode the rest meanwhile.
  if (chunk.sequence == 0 && state_.options.digests_content && state_.file && columns_ &&
      block.error.ok()) {
    Result<InputSummary> summary = Summarize();
    if (!summary.ok()) {
      block.error = Named(summary.status());
      block.is_last = true;
      return true;
    }
    chunk.summary = *std::move(summary);
  }
  block.refill = std::exchange(chunk.rows, nullptr);
  if (block.refill && !block.refill(block)) block.refill = nullptr;
  return true;
}

}  // namespace szl
