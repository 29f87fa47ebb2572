// A filter usually narrows rows that have been decoded whole. Where the columns that it tests are a
// small part of those needed, they are read first on their own, and the decoder then skips what it
// can of the rows that fail.
#include "input/row_group_scan.h"

#include <algorithm>
#include <utility>

namespace szl {
namespace {

// Apache's libraries chain causes as "Parquet error: IO error: ...". Returns the last.
std::string_view InnermostCause(const Status& status) {
  constexpr std::string_view kAfterKind = " error: ";
  const size_t last = status.message().rfind(kAfterKind);
  return std::string_view(status.message())
      .substr(last == std::string::npos ? 0 : last + kAfterKind.size());
}

Status WrongRowCount() { return Error("it does not have as many rows as the footer says"); }

}  // namespace

// Whether every column that is needed will come as integers.
bool RowGroupScan::MayTally() const {
  if (!options_.row_plan || !options_.row_plan->merges_equal_rows) return false;
  auto leaf = setting_.leaves.begin();
  return std::ranges::all_of(file_.schema().children, [&](const Column& column) {
    const auto first = std::exchange(leaf, leaf + static_cast<ptrdiff_t>(column.CountLeaves()));
    return std::count(first, leaf, 1) == 0 || column.has_integers() ||
           (column.kind == Column::Kind::kString &&
            file_.HasDictionary(setting_.group, first - setting_.leaves.begin()));
  });
}

bool RowGroupScan::RepaysSecondReading(std::span<const uint8_t> tested) const {
  const auto bytes_of = [&](std::span<const uint8_t> leaves) {
    uint64_t bytes = 0;
    for (const ByteRange& range : file_.RangesOf(setting_.group, leaves)) bytes += range.size();
    return bytes;
  };
  const bool is_whole = options_.begin_record <= setting_.first_record &&
                        setting_.first_record + group_rows_ <= options_.end_record;
  return is_whole && group_rows_ <= UINT32_MAX && bytes_of(setting_.leaves) / 4 > bytes_of(tested);
}

Result<std::vector<uint32_t>> RowGroupScan::FindPassingRows(std::span<const uint8_t> tested) const {
  SZL_ASSIGN_OR_RETURN(const auto stream, file_.Read({setting_.group, tested}));
  RowFilter filter(*options_.row_plan, file_.schema(), *stream->schema());
  std::vector<uint32_t> passing;
  std::vector<uint32_t> picks;
  for (uint64_t seen = 0;;) {
    SZL_ASSIGN_OR_RETURN(const RowRange rows, stream->Next());
    if (rows.size == 0 && seen == group_rows_) return passing;
    if (rows.size == 0 || seen + rows.size > group_rows_) return WrongRowCount();
    picks.assign(ConsecutivePicks().begin(), ConsecutivePicks().begin() + rows.size);
    filter.Narrow(rows, picks);
    for (const uint32_t pick : picks) passing.push_back(seen + pick);
    seen += rows.size;
  }
}

Status RowGroupScan::Open() {
  if (setting_.verdict == GroupVerdict::kSkip) return {};
  ArrowFile::Request request = {setting_.group, setting_.leaves};
  bool filters = setting_.verdict == GroupVerdict::kFilter;
  const std::vector<uint8_t> tested =
      filters ? TestedLeaves(*options_.row_plan, file_.schema()) : std::vector<uint8_t>();
  std::vector<uint8_t> bits;
  if (filters && RepaysSecondReading(tested)) {
    SZL_ASSIGN_OR_RETURN(passing_, FindPassingRows(tested));
    if (passing_->empty()) return {};
    bits.resize((group_rows_ + 7) / 8);
    for (const uint32_t row : *passing_) bits[row / 8] |= 1 << row % 8;
    request.rows = bits;
    filters = false;
  } else if (MayTally()) {
    request.batch_rows = kRowsPerTally;
  }
  SZL_ASSIGN_OR_RETURN(stream_, file_.Read(request));
  const Column& schema = *stream_->schema();
  scan_.emplace(options_, setting_.source, schema,
                filters ? std::optional(RowFilter(*options_.row_plan, file_.schema(), schema))
                        : std::nullopt);
  return {};
}

Result<bool> RowGroupScan::FillWithRows(Block& block) {
  if (!std::exchange(is_open_, true)) SZL_RETURN_IF_ERROR(Open());
  const uint64_t expected = passing_ ? passing_->size() : group_rows_;
  while (stream_ && !scan_->Fill(block)) {
    if (!passing_ && setting_.first_record + decoded_ >= options_.end_record) return false;
    SZL_ASSIGN_OR_RETURN(RowRange rows, stream_->Next(kRowsPerTally));
    if (rows.size == 0 ? decoded_ != expected : decoded_ + rows.size > expected)
      return WrongRowCount();
    if (rows.size == 0) return false;
    const uint64_t earlier = std::exchange(decoded_, decoded_ + rows.size);
    passing_ ? scan_->Add(std::move(rows), setting_.first_record, &(*passing_)[earlier])
             : scan_->Add(std::move(rows), setting_.first_record + earlier);
  }
  return stream_ != nullptr;
}

void RowGroupScan::FillWithNone(Block& block) const {
  block.sections = {{0, setting_.source}};
  block.records.Resize(0);
  block.rows = {};
  block.thinning = {};
}

bool RowGroupScan::Fill(Block& block) {
  if (has_ended_) return false;
  const Result<bool> has_rows = FillWithRows(block);
  has_ended_ = !has_rows.ok() || !*has_rows;
  if (has_ended_) FillWithNone(block);
  if (!has_rows.ok()) {
    const std::string& name = setting_.source->name;
    block.error_line = setting_.first_record + accounted_ + 1;
    block.error = Error("{}: row group {} is damaged: {}",
                        name == kStandardInputPath ? "standard input" : name, setting_.group + 1,
                        InnermostCause(has_rows.status()));
    if (const Status unread = file_.read_failure(); !unread.ok())
      block.error = Error("{}: {}", name, unread.message());
    return true;
  }

  // Rows that were never decoded are counted as skipped in the block that follows them.
  const uint64_t begin = std::max(setting_.first_record, options_.begin_record);
  const uint64_t end = std::min(setting_.first_record + group_rows_, options_.end_record);
  if (has_ended_) {
    if (accounted_ == end - begin) return false;
    block.thinning.spared_records = end - begin - accounted_;
    found_fields_ = ColumnUse(file_.schema(), options_).found_fields;
    block.thinning.found_fields = found_fields_;
  } else if (passing_) {
    block.thinning.spared_records =
        block.thinning.record_numbers.back() + 1 - begin - accounted_ - block.size();
  }
  const uint64_t rows = block.size() + block.thinning.spared_records;
  accounted_ += rows;
  block.stored_bytes = static_cast<uint64_t>(setting_.bytes_per_row * static_cast<double>(rows));
  return true;
}

}  // namespace szl
