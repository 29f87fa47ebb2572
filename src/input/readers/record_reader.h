#pragma once

#include <memory>
#include <string>

#include "input/readers/chunk_reader.h"

namespace szl {

// A file or pipe that a Framer cuts into records. A large plain file is read in ranges, by many
// threads at once, and anything else as a stream.
class RecordReader : public ChunkReader {
 public:
  using ChunkReader::ChunkReader;

  Status Open(OpenFile content) override;
  void Read(Chunk& chunk) override;
  bool Assemble(Chunk& chunk, Block& block) override;
  std::string_view Head(size_t size) override;
  const ReadPosition* position() const override;

 protected:
  // Decodes `content_` as text if need be, reads its header, and makes its assembler.
  Status OpenRecords(const std::string& name, int64_t modified);
  int64_t ModifiedSeconds() const;

  // Makes the chunks those of the file's bytes from `begin` up to `end`.
  void ReadInRanges(uint64_t begin, uint64_t end);
  virtual Status ReadRange(Chunk& chunk) const;
  Status ReadWithinRange(Chunk& chunk) const;
  virtual Status ReadNext(Chunk& chunk);

  // Called with the final, empty chunk. Decides what becomes of a record that the end of the file
  // has cut short.
  virtual void End(Chunk& chunk);

  OpenFile content_;
  std::shared_ptr<Assembler> assembler_;

 private:
  Status ReadRestOfLine(Chunk& chunk) const;

  uint64_t range_begin_ = 0;
  uint64_t range_end_ = 0;
  uint64_t next_chunk_ = 0;  // For the current assembler.
  uint64_t reported_bytes_ = 0;
};

}  // namespace szl
