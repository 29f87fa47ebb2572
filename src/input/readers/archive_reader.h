#pragma once

#include <memory>

#include "input/decoders/archive.h"
#include "input/readers/record_reader.h"

namespace szl {

// The wanted members of a zip or tar archive, one after another, each as a file of records.
class ArchiveReader final : public RecordReader {
 public:
  using RecordReader::RecordReader;
  // The current member reads `archive_`, so it must go first.
  ~ArchiveReader() override { content_ = {}; }

  Status Open(OpenFile content) override;
  void Read(Chunk& chunk) override;
  bool Assemble(Chunk& chunk, Block& block) override;
  const ReadPosition* position() const override { return nullptr; }

 private:
  void End(Chunk& chunk) override;
  Status OpenNextMember();

  const Interrupt never_;
  std::optional<InputFile> copy_;  // Of a zip file that is piped or compressed.
  std::unique_ptr<Archive> archive_;
  uint64_t member_base_ = 0;  // What the current member adds to the positions of its records.
};

}  // namespace szl
