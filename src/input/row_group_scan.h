// Decodes one row group of a Parquet file into blocks.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "arrow/files.h"
#include "input/row_scan.h"

namespace szl {

class RowGroupScan {
 public:
  struct Setting {
    const InputOptions& options;
    std::shared_ptr<const InputSource> source;
    std::shared_ptr<const ArrowFile> file;
    std::vector<uint8_t> leaves;  // See ArrowFile::Request.
    size_t group = 0;
    uint64_t first_record = 0;
    GroupVerdict verdict = GroupVerdict::kRunAll;
    double bytes_per_row = 0;
    std::shared_ptr<void> fetched;  // Keeps the prefetched bytes of a remote file alive.
  };

  explicit RowGroupScan(Setting setting) : setting_(std::move(setting)) {}

  // A Block's `refill`.
  bool Fill(Block& block);

 private:
  Status Open();
  bool MayTally() const;
  bool RepaysSecondReading(std::span<const uint8_t> tested) const;
  Result<std::vector<uint32_t>> FindPassingRows(std::span<const uint8_t> tested) const;
  Result<bool> FillWithRows(Block& block);
  void FillWithNone(Block& block) const;

  const Setting setting_;
  const InputOptions& options_ = setting_.options;
  const ArrowFile& file_ = *setting_.file;
  const uint64_t group_rows_ = file_.group_rows()[setting_.group];

  bool is_open_ = false;
  bool has_ended_ = false;
  std::shared_ptr<RowStream> stream_;  // Null if no row is left to decode.
  std::optional<RowScan> scan_;
  std::optional<std::vector<uint32_t>> passing_;  // If the stream has only these rows.
  uint64_t decoded_ = 0;                          // Of the stream's rows.
  uint64_t accounted_ = 0;  // The group's rows that blocks have run or skipped.
  std::vector<std::string> found_fields_;
};

}  // namespace szl
