#include "input/file_reader.h"

#include <utility>

#include "input/out_of_memory.h"
#include "input/readers/archive_reader.h"
#include "input/readers/columnar_reader.h"
#include "input/recognize.h"
#include "input/sources/local_source.h"

namespace szl {
namespace {

Result<std::shared_ptr<StoredFile>> Reopen(const SampledPipe& pipe) {
  SZL_ASSIGN_OR_RETURN(File file, pipe.file.Share());
  if (file.Info().is_regular()) file.Seek(0);
  return AsStoredFile(std::move(file));
}

}  // namespace

FileReader::FileReader(const std::string& path, const InputOptions& options)
    : state_{SourceOf(path, options).NameOf(path), options} {}

void FileReader::Open() {
  const InputOptions& options = state_.options;
  if (options.row_stream) return OpenWith(std::make_unique<ColumnarReader>(state_), {}, {});
  const SampledPipe* const pipe = options.FindSampledPipe(path());
  Result<std::shared_ptr<StoredFile>> file =
      pipe != nullptr ? Reopen(*pipe) : SourceOf(path(), options).Open(path());
  if (!file.ok()) {
    reader_ = std::make_unique<RecordReader>(state_);
    return reader_->Fail(file.status());
  }
  Start(*std::move(file), pipe != nullptr ? pipe->first_bytes : std::string_view(),
        /*is_partial=*/false);
}

void FileReader::Open(File file) { Open(AsStoredFile(std::move(file))); }

void FileReader::Open(std::shared_ptr<StoredFile> file) {
  Start(std::move(file), {}, /*is_partial=*/false);
}

void FileReader::OpenLive(File file) {
  file.Seek(0);
  Start(AsStoredFile(std::move(file)), {}, /*is_partial=*/true);
}

Result<LogReader*> FileReader::OpenLog(std::shared_ptr<StoredFile> file, Growth growth) {
  OpenFile content;
  const Result<bool> is_archive = Unwrap(std::move(file), {}, content);
  if (is_archive.ok() && *is_archive) {
    return Error(
        "{}: --follow and --resume cannot tell which files of an archive have been counted; unpack "
        "it, or --exclude it",
        path());
  }
  auto reader = std::make_unique<LogReader>(state_, growth, content.is_decoded);
  LogReader* const log = reader.get();
  OpenWith(std::move(reader), is_archive.status(), std::move(content));
  return log;
}

void FileReader::Start(std::shared_ptr<StoredFile> file, std::string_view unread, bool is_partial) {
  OpenFile content;
  const Result<bool> is_archive = Unwrap(std::move(file), unread, content);
  std::unique_ptr<ChunkReader> reader;
  if (state_.options.format->columnar) {
    reader = std::make_unique<ColumnarReader>(state_);
  } else if (is_archive.ok() && *is_archive) {
    reader = std::make_unique<ArchiveReader>(state_);
  } else if (is_partial) {
    reader = std::make_unique<LogReader>(state_, Growth::kActive, content.is_decoded);
  } else {
    reader = std::make_unique<RecordReader>(state_);
  }
  OpenWith(std::move(reader), is_archive.status(), std::move(content));
}

Result<bool> FileReader::Unwrap(std::shared_ptr<StoredFile> file, std::string_view unread,
                                OpenFile& content) {
  const InputOptions& options = state_.options;
  state_.file = std::make_unique<InputFile>(std::move(file), interrupt_, unread);
  bool is_archive = false;
  SZL_RETURN_IF_ERROR(CatchOutOfMemory([&]() -> Status {
    content.stream = std::make_unique<PeekableStream>(Borrow(*state_.file));
    SZL_RETURN_IF_ERROR(Decompress(content, options));
    if (options.format->columnar || options.starts_mid_file) return {};
    SZL_ASSIGN_OR_RETURN(is_archive, IsArchive(*content.stream));
    return {};
  }));
  return is_archive;
}

void FileReader::OpenWith(std::unique_ptr<ChunkReader> reader, const Status& unwrapped,
                          OpenFile content) {
  reader_ = std::move(reader);
  const Status opened = unwrapped.ok()
                            ? CatchOutOfMemory([&] { return reader_->Open(std::move(content)); })
                            : unwrapped;
  if (!opened.ok()) reader_->Fail(reader_->Named(opened));
}

void FileReader::Read(Chunk& chunk) {
  chunk.text.Resize(0);
  chunk.stored_bytes = 0;
  chunk.position_base = position_base_;
  reader_->Read(chunk);
}

bool FileReader::Assemble(Chunk& chunk, Block& block) {
  block.stored_bytes = chunk.stored_bytes;
  block.position_base = chunk.position_base;
  block.error = chunk.error;
  std::swap(block.text, chunk.text);
  return reader_->Assemble(chunk, block);
}

void FileReader::Stop() {
  if (is_unstoppable_) return;
  state_.is_stopped = true;
  interrupt_.Raise();
}

}  // namespace szl
