#include "input/readers/archive_reader.h"

#include <utility>

#include "input/columnar_file.h"
#include "input/folders.h"
#include "input/out_of_memory.h"
#include "input/recognize.h"

namespace szl {
namespace {

bool IsOfficeMember(std::string_view name) {
  return name == "[Content_Types].xml" || name == "mimetype" || name.starts_with("xl/") ||
         name.starts_with("docProps/") || name == "_rels/.rels";
}

}  // namespace

Status ArchiveReader::Open(OpenFile content) {
  const InputFile* whole = content.is_decoded || !state_.file->size() ? nullptr : state_.file.get();
  // Only the index at the end of a zip file says which of its members are links.
  if (whole == nullptr && content.stream->peeked().starts_with("PK")) {
    SZL_ASSIGN_OR_RETURN(File copy, CopyToTemporaryFile(*content.stream, state_.options.temp_dir));
    whole = &copy_.emplace(std::move(copy), never_);
    content.stream = std::make_unique<PeekableStream>(Borrow(*copy_));
    SZL_RETURN_IF_ERROR(content.stream->Peek(2).status());
  }
  archive_ = std::make_unique<Archive>(std::move(content.stream), Archive::Layout::kZipOrTar);
  if (whole != nullptr) archive_->NoteLinksOfZip(*whole);
  return OpenNextMember();
}

// Leaves no assembler at the end of the archive.
Status ArchiveReader::OpenNextMember() {
  const InputOptions& options = state_.options;
  assembler_.reset();
  name_ = state_.path;
  std::optional<Archive::Member> member;
  do {
    SZL_ASSIGN_OR_RETURN(member, archive_->NextMember());
    if (!member) return {};
    if (member->is_zipped && IsOfficeMember(member->name))
      return Error("the file is a spreadsheet or another document; save it as CSV");
  } while (!IsWantedMember(options.task_file.empty() ? state_.path : options.task_file,
                           member->name, options));

  name_ = fmt::format("{}/{}", state_.path, member->name);
  content_ = {.stream = std::make_unique<PeekableStream>(Borrow(*archive_)), .is_decoded = true};
  SZL_RETURN_IF_ERROR(Decompress(content_, options));
  SZL_ASSIGN_OR_RETURN(const bool is_archive, IsArchive(*content_.stream));
  if (is_archive)
    return Error(
        "an archive within an archive is not read; unpack the outer one, or --exclude this");
  // A member of n bytes has at most n + 1 records, so offsets give each a position of its own.
  member_base_ = ++decoded_bytes_;
  return OpenRecords(name_, member->modified);
}

void ArchiveReader::Read(Chunk& chunk) {
  chunk.position_base += member_base_;
  RecordReader::Read(chunk);
}

void ArchiveReader::End(Chunk& chunk) {
  RecordReader::End(chunk);
  if (!chunk.error.ok() || !assembler_) return;
  chunk.is_end = false;
  const Status next = CatchOutOfMemory([&] { return OpenNextMember(); });
  if (!next.ok()) Fail(Named(next));
}

// The blocks of an archive go on after a member has ended early.
bool ArchiveReader::Assemble(Chunk& chunk, Block& block) {
  if (RecordReader::Assemble(chunk, block)) {
    block.is_last = chunk.is_end || !block.error.ok();
  } else {
    MakeEmpty(chunk, block);
  }
  return true;
}

}  // namespace szl
