#include "input/file_reader.h"

#include <algorithm>
#include <ctime>

#include "input/folders.h"
#include "input/out_of_memory.h"
#include "input/recognize.h"

namespace szl {
namespace {

int64_t SecondsOf(const FileInfo& info) {
  return info.is_regular() ? info.modified / 1'000'000'000 : std::time(nullptr);
}

bool IsOfficeMember(std::string_view name) {
  return name == "[Content_Types].xml" || name == "mimetype" || name.starts_with("xl/") ||
         name.starts_with("docProps/") || name == "_rels/.rels";
}

}  // namespace

FileReader::FileReader(std::string path, const InputOptions& options)
    : path_(std::move(path)), options_(options) {}

void FileReader::Open() {
  if (options_.row_stream) {
    name_in_messages_ = path_;
    if (const Status status = OpenColumns(nullptr); !status.ok())
      failure_ = Error("{}: {}", path_, status.message());
    return;
  }
  const SampledPipe* const sampled = options_.sampled_pipe && options_.sampled_pipe->path == path_
                                         ? options_.sampled_pipe.get()
                                         : nullptr;
  Result<File> file = sampled != nullptr ? sampled->file.Share() : File::OpenWithoutWaiting(path_);
  failure_ = file.status();
  if (file.ok() && sampled != nullptr && file->Info().is_regular()) file->Seek(0);
  if (file.ok())
    Start(*std::move(file),
          sampled != nullptr ? std::string_view(sampled->first_bytes) : std::string_view());
}

void FileReader::OpenLive(File file) {
  is_live_ = true;
  file.Seek(0);
  Start(std::move(file));
}

void FileReader::OpenTracked(File file) {
  is_tracked_ = true;
  OpenLive(std::move(file));
}

void FileReader::Start(File file, std::string_view unread) {
  file_ = std::make_unique<InputFile>(std::move(file), interrupt_, unread);
  const Status status = CatchOutOfMemory([&] { return OpenContent(); });
  if (!status.ok()) failure_ = Error("{}: {}", name_in_messages_, status.message());
}

Status FileReader::OpenContent() {
  name_in_messages_ = path_ == kStandardInputPath ? "standard input" : path_;
  content_.stream = std::make_unique<PeekableStream>(Borrow(*file_));
  SZL_RETURN_IF_ERROR(Decompress(content_, options_));
  if (options_.format->columnar) {
    if (file_->info().type == FileInfo::Type::kOther) return {};  // Such as /dev/null.
    if (!content_.is_decoded && file_->whole_file() != nullptr)
      return OpenColumns(file_->whole_file());
    SZL_ASSIGN_OR_RETURN(const File copy, CopyToTemporaryFile(*content_.stream, options_.temp_dir));
    return OpenColumns(&copy);
  }
  SZL_ASSIGN_OR_RETURN(const bool is_archive, IsArchive(*content_.stream));
  if (is_archive && !options_.starts_mid_file) {
    archive_ = std::make_unique<Archive>(std::move(content_.stream), Archive::Layout::kZipOrTar);
    if (is_tracked_) {
      return Error(
          "--follow and --resume cannot tell which files of an archive have been counted; unpack "
          "it, or --exclude it");
    }
    return OpenNextMember();
  }
  is_compressed_ = content_.is_decoded;
  SZL_RETURN_IF_ERROR(OpenRecords(path_, SecondsOf(file_->info())));
  ChooseParallelReading(content_.stream->position(), /*must=*/is_live_);
  return {};
}

Status FileReader::OpenColumns(const File* file) {
  content_.is_decoded = true;
  SZL_ASSIGN_OR_RETURN(columnar_,
                       ColumnarFile::Open(file, {.id = NewSourceId(), .name = path_}, options_));
  if (columnar_->part_count()) parallel_chunks_ = *columnar_->part_count() + 1;
  return {};
}

void FileReader::ReadRows(Chunk& chunk) {
  Result<ColumnarFile::Part> part =
      is_stopped_ ? ColumnarFile::Part() : columnar_->Take(chunk.sequence);
  if (!parallel_chunks_) decoded_bytes_ += options_.block_size;
  if (!part.ok()) chunk.error = Error("{}: {}", name_in_messages_, part.status().message());
  chunk.rows = part.ok() ? *std::move(part) : nullptr;
  chunk.is_end = !chunk.rows;
  if (chunk.is_end && !parallel_chunks_ && file_) chunk.stored_bytes = file_->size().value_or(0);
}

// Leaves no assembler at the end of the archive.
Status FileReader::OpenNextMember() {
  assembler_.reset();
  name_in_messages_ = path_;
  std::optional<Archive::Member> member;
  do {
    SZL_ASSIGN_OR_RETURN(member, archive_->NextMember());
    if (!member) return {};
    if (member->is_zipped && IsOfficeMember(member->name))
      return Error("the file is a spreadsheet or another document; save it as CSV");
  } while (!IsWantedMember(options_.task_file.empty() ? path_ : options_.task_file, member->name,
                           options_));

  name_in_messages_ = fmt::format("{}/{}", path_, member->name);
  content_ = {.stream = std::make_unique<PeekableStream>(Borrow(*archive_)), .is_decoded = true};
  SZL_RETURN_IF_ERROR(Decompress(content_, options_));
  SZL_ASSIGN_OR_RETURN(const bool is_archive, IsArchive(*content_.stream));
  if (is_archive)
    return Error(
        "an archive within an archive is not read; unpack the outer one, or --exclude this");
  // A member of n bytes has at most n + 1 records, so offsets give each a position of its own.
  member_base_ = ++decoded_bytes_;
  return OpenRecords(name_in_messages_, member->modified);
}

Status FileReader::OpenRecords(const std::string& name, int64_t modified) {
  content_.source = {.id = NewSourceId(),
                     .name = name,
                     .modified = modified,
                     .delimiter = options_.delimiter.value_or(',')};
  if (options_.format->is_text) SZL_RETURN_IF_ERROR(DecodeText(content_, options_));
  SZL_RETURN_IF_ERROR(options_.format->open(content_, options_));
  header_size_ = content_.stream->position();
  next_chunk_ = 0;
  ReadPosition start = {.line = content_.lines_taken + 1,
                        .framer_state = content_.framer_state,
                        .source = std::make_shared<InputSource>(content_.source)};
  assembler_ = std::make_shared<Assembler>(std::move(content_.framer), name_in_messages_,
                                           std::move(start), options_);
  return {};
}

void FileReader::ChooseParallelReading(uint64_t start, bool must) {
  const uint64_t size = std::max(start, file_->size().value_or(0));
  if (content_.is_decoded || (!must && size <= start + options_.block_size)) return;
  parallel_start_ = start;
  parallel_chunks_ = (size - start + options_.block_size - 1) / options_.block_size + 1;
  if (!is_live_) file_->SeekToEnd();
}

std::string_view FileReader::Head(size_t size) {
  if (!failure_.ok() || !assembler_) return {};
  // What could be decoded is enough: the failure comes again when the file is read.
  const Status peeked = content_.stream->Peek(size).status();
  if (content_.stream->peeked().empty()) failure_ = peeked;
  return content_.stream->peeked().substr(0, size);
}

Result<FileReader::ResumeMatch> FileReader::ResumeAt(const ReadPosition& position) {
  for (const ReadPosition::Sample& sample : position.AllSamples()) {
    const Result<std::string> bytes = ReadSample(sample);
    if (!bytes.ok() && !MayBeUnfinished()) return Error("{}: {}", path_, bytes.status().message());
    if (!bytes.ok() || bytes->size() < sample.size) return ResumeMatch::kEarlierCopy;
    if (HashOfSample(*bytes) != sample.hash) return ResumeMatch::kOther;
  }
  if (!content_.is_decoded && header_size_ + position.offset > file_->size())
    return ResumeMatch::kEarlierCopy;
  ChooseParallelReading(header_size_ + position.offset, /*must=*/true);

  ReadPosition start = position;
  auto source = std::make_shared<InputSource>(*position.source);
  source->id = NewSourceId();
  source->name = path_;
  source->dialect = content_.source.dialect;
  source->modified = SecondsOf(file_->info());
  start.source = std::move(source);
  assembler_->StartAt(std::move(start));
  return ResumeMatch::kSame;
}

// Gives fewer bytes if the file ends first. A decoded stream is left at the sample's end.
Result<std::string> FileReader::ReadSample(const ReadPosition::Sample& sample) {
  const uint64_t begin = header_size_ + sample.end - sample.size;
  std::string bytes(sample.size, '\0');
  if (!content_.is_decoded) {
    SZL_ASSIGN_OR_RETURN(const size_t count, file_->ReadPast(begin, bytes));
    return bytes.substr(0, count);
  }
  PeekableStream& stream = *content_.stream;
  while (stream.position() < begin) {
    SZL_ASSIGN_OR_RETURN(const std::string_view passed, stream.Peek(1));
    if (passed.empty()) return std::string();
    stream.Skip(std::min<uint64_t>(passed.size(), begin - stream.position()));
  }
  SZL_ASSIGN_OR_RETURN(const std::string_view peeked, stream.Peek(sample.size));
  bytes = peeked.substr(0, sample.size);
  stream.Skip(bytes.size());
  return bytes;
}

void FileReader::Read(Chunk& chunk) {
  chunk.text.Resize(0);
  chunk.stored_bytes = 0;
  chunk.assembler = assembler_;
  chunk.place = {parallel_chunks_ ? chunk.sequence : next_chunk_++};
  chunk.position_base = position_base_ + member_base_;

  chunk.error = failure_;
  if (columnar_) return ReadRows(chunk);
  if (chunk.error.ok() && assembler_ && !is_stopped_) {
    chunk.error =
        CatchOutOfMemory([&] { return parallel_chunks_ ? ReadInPlace(chunk) : ReadNext(chunk); });
  }
  if (!chunk.error.ok()) chunk.text.Resize(0);
  chunk.is_end = chunk.text.empty();
  if (chunk.is_end) End(chunk);
}

// A compressed log that is still being written fails for want of bytes. Damage shows before that.
bool FileReader::MayBeUnfinished() const {
  if (!is_live_ || is_archive()) return false;
  const bool is_fresh = IsFresh(file_->info());
  if (options_.format->columnar) return is_fresh;  // Its footer is written last.
  return file_->has_changed() ||
         (content_.is_decoded ? file_->has_run_out()
                              : is_fresh && !assembler_ && file_->position() >= file_->size());
}

// Decides what the end of the bytes means for a record that it has cut short.
void FileReader::End(Chunk& chunk) {
  if (is_stopped_ || (!chunk.error.ok() && file_ != nullptr && MayBeUnfinished())) {
    chunk.error = {};
    chunk.place.end = Sequel::kUnknown;
    may_have_more_ = true;
    return;
  }
  chunk.place.end = Sequel::kEndOfFile;
  if (is_live_ && !is_compressed_ && !is_archive()) {
    // In a quiet file, a record that no later line has ended, such as a stack trace, is whole.
    is_quiet_ = !IsFresh(file_->info());
    if (!is_quiet_) chunk.place.end = Sequel::kUnknown;
    if (is_quiet_ && !is_indivisible()) chunk.place.end = Sequel::kGuessedBoundary;
    if (!is_quiet_ && is_indivisible()) may_have_more_ = true;
  }
  if (!is_archive() || !chunk.error.ok() || !assembler_) return;
  chunk.is_end = false;
  const Status next = CatchOutOfMemory([&] { return OpenNextMember(); });
  if (!next.ok()) failure_ = Error("{}: {}", name_in_messages_, next.message());
}

// A chunk of a pipe is what has arrived, but it never spans two blocks.
Status FileReader::ReadNext(Chunk& chunk) {
  const size_t room = options_.block_size - decoded_bytes_ % options_.block_size;
  SZL_ASSIGN_OR_RETURN(const size_t size,
                       content_.stream->Read(chunk.text.Spare(options_.block_size).first(room)));
  chunk.text.Resize(size);
  decoded_bytes_ += size;
  chunk.stored_bytes = file_->position() - std::exchange(reported_bytes_, file_->position());
  return {};
}

Status FileReader::ReadInPlace(Chunk& chunk) const {
  const uint64_t file_size = std::max(parallel_start_, file_->size().value_or(0));
  const uint64_t begin =
      std::min(parallel_start_ + chunk.sequence * options_.block_size, file_size);
  const size_t size = std::min<uint64_t>(options_.block_size, file_size - begin);
  SZL_RETURN_IF_ERROR(file_->ReadAt(begin, chunk.text.Spare(size)));
  chunk.text.Resize(size);
  chunk.stored_bytes = chunk.sequence == 0 && !is_live_ ? begin + size : size;
  const bool is_last = size != 0 && begin + size == file_size;
  return is_last && options_.format->is_text && !is_live_ ? ReadRestOfLine(file_size, chunk)
                                                          : Status();
}

// The last line may have been half written when the file was opened.
Status FileReader::ReadRestOfLine(uint64_t offset, Chunk& chunk) const {
  constexpr size_t kStep = 4096;
  for (uint64_t more = 0; !View(chunk.text).ends_with('\n') && more <= options_.max_record_size;) {
    const std::span<char> room = chunk.text.Spare(kStep);
    SZL_ASSIGN_OR_RETURN(const size_t count, file_->ReadPast(offset + more, room));
    if (count == 0) break;
    const size_t line_end = std::string_view(room.data(), count).find('\n');
    chunk.text.Resize(chunk.text.size() + std::min(line_end, count - 1) + 1);
    more += count;
  }
  return {};
}

bool FileReader::Assemble(Chunk& chunk, Block& block) {
  block.stored_bytes = chunk.stored_bytes;
  block.position_base = chunk.position_base;
  block.error = chunk.error;
  std::swap(block.text, chunk.text);
  if (chunk.assembler && chunk.assembler->Assemble(chunk.place, block)) {
    if (is_archive()) block.is_last = chunk.is_end || !block.error.ok();
    return true;
  }
  // The blocks of an archive go on after a member has ended early.
  if (chunk.assembler && !is_archive()) return false;
  block.is_last = chunk.is_end;
  block.first_record = block.error_line = 0;
  block.records.Resize(0);
  block.sections.clear();
  block.rows = {};
  block.refill = std::exchange(chunk.rows, nullptr);
  if (block.refill && !block.refill(block)) block.refill = nullptr;
  return true;
}

void FileReader::Stop() {
  if (is_live_ && is_indivisible()) return;
  is_stopped_ = true;
  interrupt_.Raise();
}

const ReadPosition* FileReader::position() const {
  return !is_archive() && !is_indivisible() && assembler_ ? &assembler_->position() : nullptr;
}

bool FileReader::ends_inside_record() const {
  return is_quiet_ && position() != nullptr && assembler_->has_unfinished_record();
}

bool FileReader::is_exhausted() const {
  return !may_have_more_ &&
         (is_quiet_ || position() == nullptr || !assembler_->has_unfinished_record());
}

}  // namespace szl
