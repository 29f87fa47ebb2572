#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "input/assembler.h"
#include "input/block.h"
#include "input/columnar_file.h"
#include "input/decoders/archive.h"
#include "input/file.h"
#include "input/options.h"

namespace szl {

// A piece of a file's decoded bytes.
struct Chunk {
  uint64_t sequence = 0;
  Buffer<char> text;
  uint64_t stored_bytes = 0;
  bool is_end = false;  // Of the whole file. It has no text.
  Status error;         // Only at the end.

  // Each member of an archive has an assembler, and a series of chunks, of its own.
  std::shared_ptr<Assembler> assembler;
  ChunkPlace place;
  uint64_t position_base = 0;

  ColumnarFile::Part rows;  // In place of text.
};

// One input file, from its path to blocks.
class FileReader {
 public:
  // Touches no file. `options` must outlive this.
  FileReader(std::string path, const InputOptions& options);

  // Reads as far as the first record. A failure becomes the file's only block.
  void Open();
  void Open(File file) { Start(std::move(file)); }

  // The same for a log that may still be written to. A record that its end has cut short is left
  // unread, and so is the rest of a log that is truncated meanwhile.
  void OpenLive(File file);

  // The same for a file of which a ledger is kept.
  void OpenTracked(File file);

  // For a file that has just been opened: its first bytes after any header.
  std::string_view Head(size_t size = ReadPosition::kHeadSize);
  const Status& failure() const { return failure_; }

  uint64_t bytes_left() const { return file_->size().value_or(0) - parallel_start_; }

  // For a live log that has just been opened. It goes to `position`, if this is the log in which
  // that lies. After any other answer the reader is of no more use.
  enum class ResumeMatch : uint8_t { kSame, kEarlierCopy, kOther };
  Result<ResumeMatch> ResumeAt(const ReadPosition& position);

  // After Open: the number of chunks, if they can be read in any order by many threads at once, as
  // those of a large plain file can. Otherwise one thread at a time must read them in order.
  std::optional<uint64_t> parallel_chunks() const { return parallel_chunks_; }
  // Whether no place in it can be resumed from, so that it is counted all at once or not at all.
  bool is_indivisible() const {
    return options_.format->columnar || options_.format->is_whole_file;
  }
  const ColumnarFile* columnar() const { return columnar_.get(); }
  bool is_decoded() const { return content_.is_decoded; }

  // After the last block: whether the reading ended before the file's bytes did.
  bool was_cut_short() const { return may_have_more_; }
  const std::string& path() const { return path_; }

  // For a file that is read in order: which block of InputOptions::block_size bytes comes next.
  uint64_t next_block() const { return decoded_bytes_ / options_.block_size; }

  // Fills the chunk that has this `sequence`.
  void Read(Chunk& chunk);

  // Swaps the chunk's text into `block`, and fills in all but its id. See Assembler::Assemble.
  bool Assemble(Chunk& chunk, Block& block);

  // Makes the file end, without an error, at its next chunk. Any thread may call it at any time.
  void Stop();

  // After the last block. Null for an archive, if it is indivisible, and if it could not be opened.
  const ReadPosition* position() const;

  // After the last block: whether reading the same bytes again would find no more records.
  bool is_exhausted() const;

  // After the last block: whether a log that is not being written to has a last record with no end.
  bool ends_inside_record() const;

  // What record 0 has for its position.
  void set_position_base(uint64_t base) { position_base_ = base; }

 private:
  void Start(File file, std::string_view unread = {});
  Status OpenContent();
  bool is_archive() const { return archive_ != nullptr; }
  Status OpenColumns(const File* file);
  void ReadRows(Chunk& chunk);
  Status OpenNextMember();
  Status OpenRecords(const std::string& name, int64_t modified);
  void ChooseParallelReading(uint64_t start, bool must);
  Result<std::string> ReadSample(const ReadPosition::Sample& sample);
  Status ReadNext(Chunk& chunk);
  Status ReadInPlace(Chunk& chunk) const;
  Status ReadRestOfLine(uint64_t offset, Chunk& chunk) const;
  void End(Chunk& chunk);
  bool MayBeUnfinished() const;

  const std::string path_;
  const InputOptions& options_;
  Interrupt interrupt_;
  std::atomic<bool> is_stopped_ = false;
  bool is_live_ = false;
  bool is_tracked_ = false;
  Status failure_;                           // For the next chunk to report.
  std::atomic<bool> may_have_more_ = false;  // The reading ended before the bytes did.
  std::atomic<bool> is_quiet_ = false;
  std::string name_in_messages_;

  // Each of these reads the one before.
  std::unique_ptr<InputFile> file_;
  std::unique_ptr<Archive> archive_;
  OpenFile content_;  // The file, or the archive's current member.
  bool is_compressed_ = false;
  std::unique_ptr<ColumnarFile> columnar_;  // In place of an assembler.
  std::shared_ptr<Assembler> assembler_;

  uint64_t header_size_ = 0;     // The stream's position at the first record.
  uint64_t parallel_start_ = 0;  // The file's offset of chunk 0.
  std::optional<uint64_t> parallel_chunks_;
  uint64_t next_chunk_ = 0;  // For the current assembler.
  uint64_t decoded_bytes_ = 0;
  uint64_t reported_bytes_ = 0;
  uint64_t position_base_ = 0;
  uint64_t member_base_ = 0;
};

}  // namespace szl
