// There is a ChunkReader for each kind of file: records, a log that is still written to, an archive
// and columns. FileReader chooses among them.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "input/assembler.h"
#include "input/block.h"
#include "input/columnar_file.h"
#include "input/options.h"
#include "input/sources/input_file.h"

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

  std::optional<InputSummary> summary;  // Assemble may set it, once for each file or member.
};

// What a FileReader shares with its ChunkReader.
struct ReadingState {
  const std::string path;
  const InputOptions& options;
  std::unique_ptr<InputFile> file;  // Null if it could not be opened, and for a stream of rows.
  std::atomic<bool> is_stopped = false;
};

class ChunkReader {
 public:
  // `state` must outlive this.
  explicit ChunkReader(const ReadingState& state)
      : state_(state), name_(state.path == kStandardInputPath ? "standard input" : state.path) {}
  virtual ~ChunkReader() = default;

  // Reads as far as the first record. `content` is the file, decompressed.
  virtual Status Open(OpenFile content) = 0;

  // Fills the chunk that has this `sequence`.
  virtual void Read(Chunk& chunk) = 0;

  // Makes `failure`, which names the file, the next chunk and the last.
  void Fail(Status failure) { failure_ = std::move(failure); }
  Status Named(const Status& cause) const { return Error("{}: {}", name_, cause.message()); }
  const Status& failure() const { return failure_; }

  // See FileReader for these.
  virtual bool Assemble(Chunk& chunk, Block& block) = 0;
  virtual std::string_view Head(size_t /*size*/) { return {}; }
  virtual const ReadPosition* position() const { return nullptr; }
  virtual const ColumnarFile* columnar() const { return nullptr; }
  std::optional<uint64_t> parallel_chunks() const { return parallel_chunks_; }
  uint64_t next_block() const { return decoded_bytes_ / state_.options.block_size; }

 protected:
  // Makes a block that has no records of text.
  static void MakeEmpty(const Chunk& chunk, Block& block) {
    block.is_last = chunk.is_end;
    block.first_record = block.error_line = 0;
    block.records.Resize(0);
    block.sections.clear();
    block.rows = {};
    block.thinning = {};
    block.refill = nullptr;
  }

  const ReadingState& state_;
  std::string name_;  // For messages.
  Status failure_;
  std::optional<uint64_t> parallel_chunks_;
  uint64_t decoded_bytes_ = 0;
};

}  // namespace szl
