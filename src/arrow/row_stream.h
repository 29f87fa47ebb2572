// Takes the rows of an Arrow stream a few thousand at a time, however large its own batches are.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "arrow/column.h"

namespace szl {

// Few enough that their columns stay in the cache.
inline constexpr int64_t kRowsPerRange = 8192;

// Where a cell's text has been copied to in the text of a block.
struct TextPiece {
  static constexpr uint32_t kNull = UINT32_MAX;     // As the offset.
  static constexpr uint32_t kNotUtf8 = UINT32_MAX;  // As the characters. So is text with a NUL.

  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t characters = 0;
};

// Rows of one batch, which they keep alive.
struct RowRange {
  ColumnCell operator[](int64_t row) const {
    return {*schema, *batch, first + (picks == nullptr ? row : picks[row])};
  }

  // At most kRowsPerRange of them, from `start` on.
  CellRange Cells(size_t column, size_t start, size_t count) const;

  std::shared_ptr<const Column> schema;  // A struct.
  std::shared_ptr<const Owned<ArrowArray>> batch;
  int64_t first = 0;
  int64_t size = 0;
  const uint32_t* picks =
      nullptr;  // If the rows are not consecutive: each one's place after `first`.

  // For each column that has been copied into the block's text, a piece for each row.
  std::span<const std::vector<TextPiece>> texts;
};

// 0, 1, 2... up to kRowsPerRange.
std::span<const uint32_t> ConsecutivePicks();

class RowStream {
 public:
  static Result<std::shared_ptr<RowStream>> Open(Owned<ArrowArrayStream> stream);
  explicit RowStream(Owned<ArrowArrayStream> stream) : stream_(std::move(stream)) {}

  const std::shared_ptr<const Column>& schema() const { return last_.schema; }

  // Empty at the end.
  Result<RowRange> Next(int64_t most = kRowsPerRange);

 private:
  Status Check(int code);

  Owned<ArrowArrayStream> stream_;
  RowRange last_;
};

}  // namespace szl
