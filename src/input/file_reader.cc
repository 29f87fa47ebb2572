#include "input/file_reader.h"

#include <algorithm>
#include <utility>

#include "base/assert.h"
#include "input/csv_header.h"
#include "input/out_of_memory.h"
#include "input/recognize.h"

namespace szl {
namespace {

std::unique_ptr<Framer> NewFramer(const InputOptions& options, const InputSource& source) {
  switch (options.framing) {
    case Framing::kLines:
      return NewLineFramer(options.starts_mid_file);
    case Framing::kCsv:
      return NewCsvFramer(source.csv_header, source.csv_delimiter);
    case Framing::kRecordio:
      return NewRecordioFramer(options.max_record_size);
  }
  SZL_UNREACHABLE();
}

}  // namespace

FileReader::FileReader(size_t index, std::string path, const InputOptions& options)
    : index_(index), options_(options), source_(std::make_shared<InputSource>()) {
  source_->id = index + 1;
  source_->name = std::move(path);
  source_->csv_delimiter = options.csv_delimiter.value_or(',');
}

void FileReader::Open() {
  Result<std::unique_ptr<InputFile>> file = InputFile::Open(source_->name, interrupt_);
  if (!file.ok()) {
    failure_ = file.status();
  } else if (const Status status = CatchOutOfMemory([&] { return Start(*std::move(file)); });
             !status.ok()) {
    failure_ = Error("{}: {}", NameInMessages(), status.message());
  }
}

Status FileReader::Start(std::unique_ptr<InputFile> file) {
  const InputFile* const opened = file.get();
  SZL_ASSIGN_OR_RETURN(Content content, Recognize(std::move(file), options_));
  stream_ = std::move(content.stream);
  file_ = opened;

  uint64_t header_lines = 0;
  if (options_.framing == Framing::kCsv) {
    SZL_ASSIGN_OR_RETURN(header_lines, ReadCsvHeader(*stream_, options_, *source_));
  }
  assembler_.emplace(NewFramer(options_, *source_), NameInMessages(), header_lines + 1, options_);

  const uint64_t size = file_->size().value_or(0);
  if (!content.is_decoded && size > stream_->position() + options_.block_size) {
    const uint64_t full_or_part = (size - stream_->position() - 1) / options_.block_size + 1;
    parallel_chunks_ = full_or_part + 1;
    file_->SeekToEnd();
  }
  return {};
}

void FileReader::Read(Chunk& chunk) {
  chunk.text.Resize(0);
  chunk.stored_bytes = 0;
  chunk.error = failure_;
  if (chunk.error.ok()) {
    chunk.error =
        CatchOutOfMemory([&] { return parallel_chunks_ ? ReadInPlace(chunk) : ReadNext(chunk); });
  }
  chunk.is_end = chunk.text.empty();
}

Status FileReader::ReadNext(Chunk& chunk) {
  do {
    const Result<size_t> size =
        stream_->Read(chunk.text.Spare(options_.block_size - chunk.text.size()));
    if (!size.ok() && chunk.text.empty()) return size.status();
    failure_ = size.status();
    if (!size.ok() || *size == 0) break;
    chunk.text.Resize(chunk.text.size() + *size);
  } while (options_.repeatable_workers != 0 && chunk.text.size() < options_.block_size);
  chunk.stored_bytes = file_->position() - std::exchange(reported_bytes_, file_->position());
  return {};
}

Status FileReader::ReadInPlace(Chunk& chunk) const {
  const uint64_t file_size = file_->size().value_or(0);
  const uint64_t begin =
      std::min(stream_->position() + chunk.sequence * options_.block_size, file_size);
  const size_t size = std::min<uint64_t>(options_.block_size, file_size - begin);
  SZL_RETURN_IF_ERROR(file_->ReadAt(begin, chunk.text.Spare(size)));
  chunk.text.Resize(size);
  chunk.stored_bytes = chunk.sequence == 0 ? begin + size : size;
  return {};
}

bool FileReader::Assemble(Chunk& chunk, Block& block) {
  block.id = {index_, chunk.sequence};
  block.is_last = chunk.is_end;
  block.source = source_;
  block.stored_bytes = chunk.stored_bytes;
  block.error = chunk.error;
  std::swap(block.text, chunk.text);
  if (assembler_) return assembler_->Assemble(block);
  block.first_record = 0;
  block.records.Resize(0);
  return true;
}

std::string FileReader::NameInMessages() const {
  return source_->name == kStandardInputPath ? "standard input" : source_->name;
}

}  // namespace szl
