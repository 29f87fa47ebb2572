#pragma once

#include <memory>
#include <optional>
#include <string>

#include "input/readers/chunk_reader.h"
#include "input/readers/log_reader.h"

namespace szl {

// One input file, from its path to blocks. Opening it tells what kind of file it is, and a
// ChunkReader for that kind does the rest.
class FileReader {
 public:
  // Touches no file. `options` must outlive this.
  FileReader(const std::string& path, const InputOptions& options);

  // Reads as far as the first record. A failure becomes the file's only block.
  void Open();
  void Open(File file);
  void Open(std::shared_ptr<StoredFile> file);

  // The same for the start of a longer input. A record that its end has cut short is left unread.
  void OpenLive(File file);

  // The same for a log that --follow or --resume tracks. The format must not be columnar. Fails for
  // an archive.
  Result<LogReader*> OpenLog(std::shared_ptr<StoredFile> file, Growth growth);

  const std::string& path() const { return state_.path; }
  const Status& failure() const { return reader_->failure(); }
  // The file as it was when it was opened, which must have succeeded.
  const FileInfo& info() const { return state_.file->info(); }

  // For a file that has just been opened: its first bytes after any header.
  std::string_view Head(size_t size) { return reader_->Head(size); }
  const ColumnarFile* columnar() const { return reader_->columnar(); }

  // After Open: the number of chunks, if they can be read in any order by many threads at once, as
  // those of a large plain file can. Otherwise one thread at a time must read them in order.
  std::optional<uint64_t> parallel_chunks() const { return reader_->parallel_chunks(); }

  // For a file that is read in order: which block of InputOptions::block_size bytes comes next.
  uint64_t next_block() const { return reader_->next_block(); }

  // Fills the chunk that has this `sequence`.
  void Read(Chunk& chunk);

  // Swaps the chunk's text into `block`, and fills in all but its id. See Assembler::Assemble.
  bool Assemble(Chunk& chunk, Block& block);

  // Makes the file end, without an error, at its next chunk. Any thread may call it at any time.
  void Stop();

  // Makes Stop do nothing, for a file that must be counted whole or not at all.
  void set_unstoppable() { is_unstoppable_ = true; }

  // After the last block: the end of the last record. Null unless the file is a series of records.
  const ReadPosition* position() const { return reader_->position(); }

  // The job-wide position of record 0. See Block::position_base.
  void set_position_base(uint64_t base) { position_base_ = base; }

 private:
  // Returns whether the file is an archive.
  Result<bool> Unwrap(std::shared_ptr<StoredFile> file, std::string_view unread, OpenFile& content);
  void Start(std::shared_ptr<StoredFile> file, std::string_view unread, bool is_partial);
  void OpenWith(std::unique_ptr<ChunkReader> reader, const Status& unwrapped, OpenFile content);

  Interrupt interrupt_;
  ReadingState state_;
  std::unique_ptr<ChunkReader> reader_;
  bool is_unstoppable_ = false;
  uint64_t position_base_ = 0;
};

}  // namespace szl
