#include "input/columnar_file.h"

#include <algorithm>

#include "input/row_group_scan.h"
#include "results/options.h"

namespace szl {
namespace {

// Rows in each part of a stream: enough to repay setting up a scan, and few enough to keep all
// threads busy.
constexpr int64_t kRowsPerPart = 4 * kRowsPerRange;

InputSource WithNullTexts(InputSource source, const InputOptions& options) {
  source.dialect.null_texts = options.null_texts;
  return source;
}

}  // namespace

ColumnarFile::ColumnarFile(InputSource source, const InputOptions& options)
    : source_(std::make_shared<InputSource>(WithNullTexts(std::move(source), options))),
      options_(options) {}

Result<std::unique_ptr<ColumnarFile>> ColumnarFile::Open(const File* file, InputSource source,
                                                         const InputOptions& options) {
  auto opened = std::make_unique<ColumnarFile>(std::move(source), options);
  opened->stream_ = options.row_stream;
  if (file != nullptr) {
    SZL_ASSIGN_OR_RETURN(ArrowFile columns, ArrowFile::Open(*file, *options.format->columnar));
    opened->file_ = std::make_shared<ArrowFile>(std::move(columns));
    opened->file_size_ = file->Info().size;
  }
  SZL_RETURN_IF_ERROR(opened->ChooseColumns());
  return opened;
}

Result<std::unique_ptr<ColumnarFile>> ColumnarFile::OpenInRanges(
    std::shared_ptr<const StoredFile> file, InputSource source, const InputOptions& options) {
  auto opened = std::make_unique<ColumnarFile>(std::move(source), options);
  opened->file_size_ = file->Info().size;
  const auto read = [file](uint64_t offset, std::span<char> out) -> Status {
    SZL_ASSIGN_OR_RETURN(const size_t count, file->ReadAt(offset, out));
    return count == out.size() ? Status() : Error("the file shrank while it was being read");
  };
  SZL_ASSIGN_OR_RETURN(ArrowFile columns,
                       ArrowFile::Open({opened->file_size_, read}, ArrowFormat::kParquet));
  opened->file_ = std::make_shared<ArrowFile>(std::move(columns));
  opened->stored_ = std::move(file);
  SZL_RETURN_IF_ERROR(opened->ChooseColumns());
  return opened;
}

Status ColumnarFile::ChooseColumns() {
  for (const uint64_t rows : file_ ? std::span(file_->group_rows()) : std::span<const uint64_t>())
    group_starts_.push_back(group_starts_.back() + rows);
  SZL_ASSIGN_OR_RETURN(leaves_, NeededLeaves(schema(), options_.row_types));
  if (!options_.is_only_converted) std::ranges::fill(leaves_, 1);
  if (file_ && options_.format->columnar == ArrowFormat::kArrow) {
    SZL_ASSIGN_OR_RETURN(stream_, file_->Read({.leaves = leaves_}));
  }
  if (stream_) return {};
  const bool filters = options_.row_plan && options_.row_plan->tuple && options_.null_texts.empty();
  verdicts_ = filters ? JudgeRowGroups(*options_.row_plan, *file_)
                      : std::vector(file_->group_rows().size(), GroupVerdict::kRunAll);
  return {};
}

std::optional<uint64_t> ColumnarFile::part_count() const {
  return stream_ ? std::nullopt : std::optional(group_starts_.size() - 1);
}

Result<ColumnarFile::Part> ColumnarFile::Take(uint64_t part) {
  if (!stream_) return part < *part_count() ? RowGroup(part) : nullptr;
  if (rows_taken_ >= options_.end_record) return Part();
  const auto scan = std::make_shared<RowScan>(options_, source_, *stream_->schema());
  Result<RowRange> rows = stream_->Next(scan->tallies() ? kRowsPerTally : kRowsPerPart);
  if (!rows.ok())
    return Error("cannot read record {}: {}", rows_taken_ + 1, rows.status().message());
  if (rows->size == 0) return Part();
  const uint64_t first = std::exchange(rows_taken_, rows_taken_ + rows->size);
  scan->Add(*std::move(rows), first);
  return Part([scan](Block& block) { return scan->Fill(block); });
}

bool ColumnarFile::IsWanted(uint64_t group) const {
  return group_starts_[group + 1] > options_.begin_record &&
         group_starts_[group] < options_.end_record;
}

// Starts fetching the needed columns of this row group and the next few. Returns a handle that
// keeps this group's bytes alive.
std::shared_ptr<void> ColumnarFile::FetchFrom(uint64_t group) {
  constexpr uint64_t kMostBytesAhead = uint64_t{64} << 20;
  constexpr uint64_t kMostGroupsAhead = 64;
  const std::scoped_lock lock(mutex_);
  for (; next_fetched_ < *part_count() &&
         (next_fetched_ <= group ||
          (bytes_ahead_ < kMostBytesAhead && fetches_.size() < kMostGroupsAhead));
       ++next_fetched_) {
    if (!IsWanted(next_fetched_) || verdicts_[next_fetched_] == GroupVerdict::kSkip) continue;
    const std::vector<ByteRange> ranges = file_->RangesOf(next_fetched_, leaves_);
    Fetch& fetch = fetches_[next_fetched_] = {stored_->Prefetch(ranges)};
    for (const ByteRange& range : ranges) fetch.bytes += range.size();
    bytes_ahead_ += fetch.bytes;
  }
  Fetch own = std::move(fetches_[group]);
  fetches_.erase(group);
  bytes_ahead_ -= own.bytes;
  return std::move(own.ranges);
}

ColumnarFile::Part ColumnarFile::RowGroup(uint64_t group) {
  if (!IsWanted(group)) return [](Block&) { return false; };
  const double bytes_per_row = static_cast<double>(file_size_) /
                               static_cast<double>(std::max<uint64_t>(group_starts_.back(), 1));
  const bool is_read = verdicts_[group] != GroupVerdict::kSkip;
  const auto scan = std::make_shared<RowGroupScan>(RowGroupScan::Setting{
      options_, source_, file_, leaves_, group, group_starts_[group], verdicts_[group],
      bytes_per_row, stored_ && is_read ? FetchFrom(group) : nullptr});
  return [scan](Block& block) { return scan->Fill(block); };
}

Result<File> CopyToTemporaryFile(Stream& stream, const std::string& folder) {
  SZL_ASSIGN_OR_RETURN(File copy, File::Temporary(WithDefaults({.temp_dir = folder}).temp_dir));
  for (std::vector<char> buffer(size_t{1} << 20);;) {
    SZL_ASSIGN_OR_RETURN(const size_t count, stream.Read(buffer));
    if (count == 0) break;
    SZL_RETURN_IF_ERROR(copy.Write({buffer.data(), count}));
  }
  copy.Seek(0);
  return copy;
}

}  // namespace szl
