// Parquet and Arrow files, which Apache's own libraries read and write. Those are in
// lib/szl/szl-arrow.so, which is made of module/ and loaded when it is first needed.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "arrow/row_stream.h"
#include "os/file.h"

namespace szl {

enum class ArrowFormat { kParquet, kArrow };

inline constexpr std::string_view kArrowModule = "lib/szl/szl-arrow.so";

// The bytes of a file that has no descriptor.
struct RangedFile {
  uint64_t size = 0;
  // Fills all of `out`, from within `size`. Any threads may call it at once.
  std::function<Status(uint64_t offset, std::span<char> out)> read;
};

// What a Parquet file's footer says of one column in one row group, if anything.
struct ColumnStatistics {
  // No value is less than the first, or greater than the second. NaN does not count.
  std::optional<std::pair<ColumnCell, ColumnCell>> bounds;
  std::optional<uint64_t> nulls;
  RowRange owner;  // Of those cells.
};

class ArrowFile {
 public:
  // `file` must be a regular file. Errors do not name it.
  static Result<ArrowFile> Open(const File& file, ArrowFormat format);
  static Result<ArrowFile> Open(RangedFile file, ArrowFormat format);

  const Column& schema() const { return schema_; }

  // The size of each row group. An Arrow file has none, and is read as group 0.
  const std::vector<uint64_t>& group_rows() const { return group_rows_; }

  struct Request {
    size_t group = 0;
    // Whether each leaf of the schema, in order, is needed. The rows may lack the others.
    std::span<const uint8_t> leaves;
    std::span<const uint8_t> rows;  // If not all of a row group's are wanted, a bit for each.
    size_t batch_rows = kRowsPerRange;
  };
  // Any threads may call it at once.
  Result<std::shared_ptr<RowStream>> Read(const Request& request) const;

  // Whether Read gives a top-level column of strings as codes into a dictionary.
  bool HasDictionary(size_t group, size_t leaf) const;

  // For each row group of a top-level column that is not nested.
  std::vector<ColumnStatistics> StatisticsOf(size_t column) const;

  // The parts of a Parquet file that a Read needs.
  std::vector<ByteRange> RangesOf(size_t group, std::span<const uint8_t> leaves) const;

  // Why a RangedFile could not be read, if that is so. The libraries take that for damage.
  Status read_failure() const;

 private:
  struct Ranges;

  Status Load(int descriptor, ArrowFormat format);

  std::shared_ptr<Ranges> ranges_;  // It must outlive the reading of any stream.
  std::shared_ptr<void> reader_;
  Column schema_;
  std::vector<uint64_t> group_rows_;
};

Status WriteArrowFile(Owned<ArrowArrayStream> rows, ArrowFormat format,
                      const std::function<Status(std::string_view)>& write);

}  // namespace szl
