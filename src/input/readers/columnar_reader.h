#pragma once

#include <memory>

#include "input/readers/chunk_reader.h"

namespace szl {

// A Parquet or Arrow file, or the options' stream of rows. Each chunk is a part of a ColumnarFile.
class ColumnarReader final : public ChunkReader {
 public:
  using ChunkReader::ChunkReader;

  Status Open(OpenFile content) override;
  void Read(Chunk& chunk) override;
  bool Assemble(Chunk& chunk, Block& block) override;
  const ColumnarFile* columnar() const override { return columns_.get(); }

 private:
  Status OpenColumns(const File* file);
  Status OpenObject();
  Result<InputSummary> Summarize() const;

  std::unique_ptr<ColumnarFile> columns_;
  std::optional<File> to_digest_;
};

}  // namespace szl
