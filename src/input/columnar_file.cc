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

}  // namespace

ColumnarFile::ColumnarFile(InputSource source, const InputOptions& options)
    : source_(std::make_shared<InputSource>(std::move(source))), options_(options) {}

Result<std::unique_ptr<ColumnarFile>> ColumnarFile::Open(const File* file, InputSource source,
                                                         const InputOptions& options) {
  source.dialect.null_texts = options.null_texts;
  auto opened = std::make_unique<ColumnarFile>(std::move(source), options);
  opened->stream_ = options.row_stream;
  if (file != nullptr) {
    SZL_ASSIGN_OR_RETURN(opened->file_, ArrowFile::Open(*file, *options.format->columnar));
    opened->file_size_ = file->Info().size;
    for (const uint64_t rows : opened->file_->group_rows())
      opened->group_starts_.push_back(opened->group_starts_.back() + rows);
  }
  SZL_ASSIGN_OR_RETURN(opened->leaves_, NeededLeaves(opened->schema(), options.row_types));
  if (!options.is_only_converted) std::ranges::fill(opened->leaves_, 1);
  auto leaf = opened->leaves_.begin();
  for (const Column& column :
       file == nullptr ? std::span(opened->schema().children) : std::span<const Column>()) {
    const auto first = std::exchange(leaf, leaf + static_cast<ptrdiff_t>(column.CountLeaves()));
    opened->is_unread_.push_back(std::count(first, leaf, 1) == 0);
  }
  if (file != nullptr && options.format->columnar == ArrowFormat::kArrow) {
    SZL_ASSIGN_OR_RETURN(opened->stream_, opened->file_->Read(0, opened->leaves_));
  }
  return opened;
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

ColumnarFile::Part ColumnarFile::RowGroup(uint64_t group) const {
  const uint64_t end = group_starts_[group + 1];
  uint64_t next = group_starts_[group];
  if (end <= options_.begin_record || next >= options_.end_record)
    return [](Block&) { return false; };
  const Result<std::shared_ptr<RowStream>> stream = file_->Read(group, leaves_);
  const double bytes_per_row = static_cast<double>(file_size_) /
                               static_cast<double>(std::max<uint64_t>(group_starts_.back(), 1));
  return [=, source = source_, &options = options_](Block& block) mutable {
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
