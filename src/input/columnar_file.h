// Cuts a file of columns, or a stream of them, into parts that workers decode and run.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "formats/columnar/row_filter.h"
#include "input/block.h"
#include "input/options.h"

namespace szl {

class ColumnarFile {
 public:
  // Becomes a Block's `refill`.
  using Part = std::function<bool(Block&)>;

  // `file` must be a regular file, or null for the options' `row_stream`. `options` must outlive
  // this and its parts.
  static Result<std::unique_ptr<ColumnarFile>> Open(const File* file, InputSource source,
                                                    const InputOptions& options);
  // The same for a Parquet file that has no descriptor. Only the parts that are needed are read.
  static Result<std::unique_ptr<ColumnarFile>> OpenInRanges(std::shared_ptr<const StoredFile> file,
                                                            InputSource source,
                                                            const InputOptions& options);
  ColumnarFile(InputSource source, const InputOptions& options);

  // With all the columns.
  const Column& schema() const { return file_ ? file_->schema() : *stream_->schema(); }

  // Known only for Parquet, whose parts may be taken concurrently. Other formats' parts must be
  // taken in order.
  std::optional<uint64_t> part_count() const;

  // Null after the last.
  Result<Part> Take(uint64_t part);

 private:
  Status ChooseColumns();
  bool IsWanted(uint64_t group) const;
  Part RowGroup(uint64_t group);
  std::shared_ptr<void> FetchFrom(uint64_t group);

  const std::shared_ptr<const InputSource> source_;
  const InputOptions& options_;
  std::shared_ptr<const ArrowFile> file_;
  uint64_t file_size_ = 0;
  std::vector<uint8_t> leaves_;
  std::vector<GroupVerdict> verdicts_;
  std::vector<uint64_t> group_starts_ = {0};  // The number of each one's first row, and the total.
  std::shared_ptr<RowStream> stream_;         // Unless it is Parquet.
  uint64_t rows_taken_ = 0;

  // For a file that is read in ranges.
  struct Fetch {
    std::shared_ptr<void> ranges;
    uint64_t bytes = 0;
  };
  std::shared_ptr<const StoredFile> stored_;
  std::mutex mutex_;
  std::map<uint64_t, Fetch> fetches_;  // Of the row groups that are yet to be taken.
  uint64_t next_fetched_ = 0;
  uint64_t bytes_ahead_ = 0;
};

// A columnar file needs random access, since its footer is read first. So one that is compressed or
// piped is copied to an unnamed file in `folder`, or in the default temporary folder.
Result<File> CopyToTemporaryFile(Stream& stream, const std::string& folder);

}  // namespace szl
