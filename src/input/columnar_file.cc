#include "input/columnar_file.h"

#include <algorithm>
#include <cstring>

#include "base/copy_text.h"
#include "formats/columnar/row_conversion.h"
#include "results/options.h"

namespace szl {
namespace {

// Apache's libraries put the kind of each of an error's causes before it.
std::string_view InnermostCause(const Status& status) {
  constexpr std::string_view kAfterKind = " error: ";
  const size_t last = status.message().rfind(kAfterKind);
  return std::string_view(status.message())
      .substr(last == std::string::npos ? 0 : last + kAfterKind.size());
}

// Appends each string and a line end to `text`. Leaves no `starts` if that would grow too large.
void CopyStrings(const RowRange& rows, size_t child, Buffer<char>& text,
                 std::vector<uint32_t>& starts) {
  constexpr size_t kMostText = size_t{64} << 20;
  const Column& column = rows.schema->children[child];
  const auto for_each_string = [&](auto visit) {
    ForEachCellOf(column, *rows.batch->children[child], rows.batch->offset + rows.first, rows.size,
                  [&](size_t i, const ColumnCell& cell) {
                    visit(i, cell.is_null() ? std::string_view() : cell.text());
                  });
  };
  size_t size = 0;
  for_each_string([&](size_t, std::string_view string) { size += string.size() + 1; });
  if (text.size() + size > kMostText) return;

  text.Spare(size + Column::kLongestInView);
  starts.resize(rows.size + 1);
  char* const base = text.data();
  uint32_t* const places = starts.data();
  size_t at = text.size();
  const bool has_views = column.decoded().width == Column::kViews;
  for_each_string([&](size_t i, std::string_view string) {
    // A view has room for this much, so the copy need not depend on the size.
    if (has_views && string.size() - 1 < Column::kLongestInView) {
      std::memcpy(base + at, string.data(), Column::kLongestInView);
    } else {
      CopyText(string, base + at);
    }
    places[i] = at;
    at += string.size() + 1;
    base[at - 1] = '\n';
  });
  starts.back() = at;
  text.Resize(at);
}

// Gives the block those of the rows that the options want. The first has the number `first`.
void FillWithRows(RowRange rows, uint64_t first, std::shared_ptr<const InputSource> source,
                  const InputOptions& options, const std::vector<bool>& is_unread, Block& block) {
  const uint64_t end = first + rows.size;
  block.first_record = std::clamp(options.begin_record, first, end);
  rows.first += static_cast<int64_t>(block.first_record - first);
  rows.size = static_cast<int64_t>(std::clamp(options.end_record, block.first_record, end) -
                                   block.first_record);
  block.sections = {{0, std::move(source)}};
  block.text.Resize(0);
  // A record has no text unless it is given some below, so those of the last rows serve again.
  const size_t more = std::max<int64_t>(rows.size - std::ssize(block.records), 0);
  std::ranges::fill(block.records.Spare(more), std::string_view(""));
  block.records.Resize(rows.size);
  if (!options.is_only_converted) {
    std::string text;
    std::vector<size_t> starts = {0};
    for (int64_t i = 0; i < rows.size; ++i) {
      AppendJsonCell(rows[i], text);
      starts.push_back((text += '\n').size());
    }
    block.text.Append(text);
    for (int64_t i = 0; i < rows.size; ++i)
      block.records[i] = View(block.text).substr(starts[i], starts[i + 1] - starts[i] - 1);
  } else if (rows.size > 0) {
    // Text in the block is checked all at once, and is emitted without a copy.
    const std::vector<Column>& columns = rows.schema->children;
    block.text_starts.resize(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      block.text_starts[i].clear();
      if (columns[i].decoded().kind == Column::Kind::kString &&
          (is_unread.empty() || !is_unread[i]))
        CopyStrings(rows, i, block.text, block.text_starts[i]);
    }
    rows.text_starts = block.text_starts;
  }
  block.rows = std::move(rows);
}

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
  auto leaf = leaves_.begin();
  for (const Column& column : file_ ? std::span<const Column>() : std::span(schema().children)) {
    const auto first = std::exchange(leaf, leaf + static_cast<ptrdiff_t>(column.CountLeaves()));
    is_unread_.push_back(std::count(first, leaf, 1) == 0);
  }
  if (file_ && options_.format->columnar == ArrowFormat::kArrow) {
    SZL_ASSIGN_OR_RETURN(stream_, file_->Read(0, leaves_));
  }
  return {};
}

std::optional<uint64_t> ColumnarFile::part_count() const {
  return stream_ ? std::nullopt : std::optional(group_starts_.size() - 1);
}

Result<ColumnarFile::Part> ColumnarFile::Take(uint64_t part) {
  if (!stream_) return part < *part_count() ? RowGroup(part) : nullptr;
  if (rows_taken_ >= options_.end_record) return Part();
  Result<RowRange> rows = stream_->Next();
  if (!rows.ok())
    return Error("cannot read record {}: {}", rows_taken_ + 1, rows.status().message());
  if (rows->size == 0) return Part();
  const uint64_t first = std::exchange(rows_taken_, rows_taken_ + rows->size);
  return Part([rows = *std::move(rows), first, source = source_, is_unread = is_unread_,
               &options = options_](Block& block) mutable {
    if (rows.size == 0) return false;
    FillWithRows(std::exchange(rows, {}), first, source, options, is_unread, block);
    return true;
  });
}

bool ColumnarFile::IsWanted(uint64_t group) const {
  return group_starts_[group + 1] > options_.begin_record &&
         group_starts_[group] < options_.end_record;
}

// Starts on the columns of this row group and of the next few, and gives what holds the former.
std::shared_ptr<void> ColumnarFile::FetchFrom(uint64_t group) {
  constexpr uint64_t kMostBytesAhead = uint64_t{64} << 20;
  constexpr uint64_t kMostGroupsAhead = 64;
  const std::scoped_lock lock(mutex_);
  for (; next_fetched_ < *part_count() &&
         (next_fetched_ <= group ||
          (bytes_ahead_ < kMostBytesAhead && fetches_.size() < kMostGroupsAhead));
       ++next_fetched_) {
    if (!IsWanted(next_fetched_)) continue;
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
  const uint64_t end = group_starts_[group + 1];
  uint64_t next = group_starts_[group];
  if (!IsWanted(group)) return [](Block&) { return false; };
  std::shared_ptr<void> fetched = stored_ ? FetchFrom(group) : nullptr;
  const Result<std::shared_ptr<RowStream>> stream = file_->Read(group, leaves_);
  const double bytes_per_row = static_cast<double>(file_size_) /
                               static_cast<double>(std::max<uint64_t>(group_starts_.back(), 1));
  return [=, fetched = std::move(fetched), file = file_, source = source_,
          &options = options_](Block& block) mutable {
    if (next >= options.end_record) return false;
    Result<RowRange> rows = stream.ok() ? (*stream)->Next() : stream.status();
    if (rows.ok() && (rows->size == 0 ? next != end : next + rows->size > end))
      rows = Error("it does not have as many rows as the footer says");
    if (rows.ok() && rows->size == 0) return false;
    FillWithRows(rows.ok() ? *rows : RowRange(), next, source, options, {}, block);
    if (!rows.ok()) {
      block.error_line = next + 1;
      block.error = Error("{}: row group {} is damaged: {}",
                          source->name == kStandardInputPath ? "standard input" : source->name,
                          group + 1, InnermostCause(rows.status()));
      if (const Status unread = file->read_failure(); !unread.ok())
        block.error = Error("{}: {}", source->name, unread.message());
      next = UINT64_MAX;
      return true;
    }
    next += rows->size;
    block.stored_bytes = static_cast<uint64_t>(bytes_per_row * static_cast<double>(rows->size));
    return true;
  };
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
