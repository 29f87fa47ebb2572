#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/status.h"
#include "input/assembler.h"
#include "input/block.h"
#include "input/file.h"
#include "input/options.h"
#include "input/stream.h"

namespace szl {

// A piece of a file's decoded bytes. After the last that has any comes an empty one, the end.
struct Chunk {
  uint64_t sequence = 0;
  Buffer<char> text;
  uint64_t stored_bytes = 0;
  bool is_end = false;
  Status error;  // Only at the end.
};

// One input file, from its path to blocks.
class FileReader {
 public:
  // Touches no file. `options` must outlive this.
  FileReader(size_t index, std::string path, const InputOptions& options);

  // Reads as far as the first record. A failure becomes the file's only block.
  void Open();

  // After Open: the number of chunks, if they can be read in any order by many threads at once, as
  // those of a large plain file can. Otherwise one thread at a time must read them in order.
  std::optional<uint64_t> parallel_chunks() const { return parallel_chunks_; }

  // Fills the chunk that has this `sequence`.
  void Read(Chunk& chunk);

  // Swaps the chunk's text into `block` and finds its records. See Assembler::Assemble.
  bool Assemble(Chunk& chunk, Block& block);

  // Makes any wait for a pipe fail, now and later. Any thread may call it at any time.
  void Stop() const { interrupt_.Raise(); }

 private:
  Status Start(std::unique_ptr<InputFile> file);
  Status ReadNext(Chunk& chunk);
  Status ReadInPlace(Chunk& chunk) const;
  std::string NameInMessages() const;

  const size_t index_;
  const InputOptions& options_;
  const std::shared_ptr<InputSource> source_;
  Interrupt interrupt_;

  Status failure_;  // For the next chunk to report.
  std::unique_ptr<PeekableStream> stream_;
  const InputFile* file_ = nullptr;  // At the bottom of `stream_`.
  uint64_t reported_bytes_ = 0;
  std::optional<uint64_t> parallel_chunks_;
  std::optional<Assembler> assembler_;
};

}  // namespace szl
