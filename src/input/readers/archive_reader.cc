#include "input/readers/archive_reader.h"

#include <array>
#include <cstring>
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

// Reading would end with the first of several zip files that were joined with `cat`. The last one's
// end record counts offsets from its own start, which shows where that start is.
Status CheckIsOneZip(const InputFile& file) {
  std::array<char, 22> end = {};
  const uint64_t end_offset = file.info().size - std::min<uint64_t>(file.info().size, end.size());
  SZL_RETURN_IF_ERROR(file.ReadPast(end_offset, end).status());
  if (!std::string_view(end.data(), end.size()).starts_with("PK\5\6")) return {};
  std::array<uint32_t, 2> size_and_offset = {};
  std::memcpy(size_and_offset.data(), &end[12], sizeof size_and_offset);
  const uint64_t directory_end = uint64_t{size_and_offset[0]} + size_and_offset[1];
  constexpr uint64_t kZip64RecordsSize = 76;  // They may lie between the directory and the end.
  if (directory_end + kZip64RecordsSize >= end_offset) return {};
  std::array<char, 4> seam = {};
  SZL_RETURN_IF_ERROR(file.ReadPast(end_offset - directory_end, seam).status());
  if (std::string_view(seam.data(), seam.size()) != "PK\3\4") return {};
  return Error("several zip files were joined into this one; give them separately");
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
  if (content.stream->peeked().starts_with("PK")) SZL_RETURN_IF_ERROR(CheckIsOneZip(*whole));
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
