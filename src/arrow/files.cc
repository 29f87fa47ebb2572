#include "arrow/files.h"

#include <mutex>

#include "os/process.h"

namespace szl {
namespace {

// The functions of module/src/lib.rs. Those that can fail return an error's text, or null.
struct ArrowModule {
  using Write = bool (*)(void* context, const char* bytes, size_t size);
  struct Input {
    int descriptor;  // If it is negative, the rest stands for the file.
    uint64_t size;
    bool (*read)(void* context, uint64_t offset, char* out, size_t size);
    void* context;
  };

  void (*free_error)(char* error);
  char* (*open)(const Input* input, ArrowFormat format, void** reader, ArrowSchema* schema);
  void (*close)(void* reader);
  size_t (*row_groups)(const void* reader);
  int64_t (*rows_in_group)(const void* reader, size_t group);
  ByteRange (*range)(const void* reader, size_t group, size_t leaf);
  char* (*read)(const void* reader, size_t group, const uint8_t* leaves, size_t leaf_count,
                const uint8_t* rows, size_t row_bytes, size_t batch_rows, ArrowArrayStream* stream);
  bool (*has_dictionary)(const void* reader, size_t group, size_t leaf);
  char* (*statistics)(const void* reader, size_t column, ArrowArrayStream* stream);
  char* (*write)(ArrowArrayStream* stream, ArrowFormat format, Write write, void* context);

  Status Check(char* error) const {
    if (error == nullptr) return {};
    Status status = Status::Error(error);
    free_error(error);
    return status;
  }
};

Result<ArrowModule> LoadArrowModule() {
  ModuleLoader loader(kArrowModule);
  ArrowModule functions = {};
  loader.Find("szl_arrow_free_error", functions.free_error);
  loader.Find("szl_arrow_open", functions.open);
  loader.Find("szl_arrow_close", functions.close);
  loader.Find("szl_arrow_row_groups", functions.row_groups);
  loader.Find("szl_arrow_rows_in_group", functions.rows_in_group);
  loader.Find("szl_arrow_range", functions.range);
  loader.Find("szl_arrow_read", functions.read);
  loader.Find("szl_arrow_has_dictionary", functions.has_dictionary);
  loader.Find("szl_arrow_statistics", functions.statistics);
  loader.Find("szl_arrow_write", functions.write);
  if (!loader.status().ok())
    return Error("cannot load the module for Parquet and Arrow: {}", loader.status().message());
  return functions;
}

const Result<ArrowModule>& TheArrowModule() {
  static const Result<ArrowModule> loaded = LoadArrowModule();
  return loaded;
}

}  // namespace

struct ArrowFile::Ranges {
  static bool Read(void* context, uint64_t offset, char* out, size_t size) {
    Ranges& ranges = *static_cast<Ranges*>(context);
    const Status status = ranges.file.read(offset, {out, size});
    if (status.ok()) return true;
    const std::scoped_lock lock(ranges.mutex);
    ranges.failure = status;
    return false;
  }

  RangedFile file;
  std::mutex mutex;
  Status failure;
};

Result<ArrowFile> ArrowFile::Open(const File& file, ArrowFormat format) {
  ArrowFile result;
  SZL_RETURN_IF_ERROR(result.Load(file.descriptor(), format));
  return result;
}

Result<ArrowFile> ArrowFile::Open(RangedFile file, ArrowFormat format) {
  ArrowFile result;
  result.ranges_ = std::make_shared<Ranges>();
  result.ranges_->file = std::move(file);
  SZL_RETURN_IF_ERROR(result.Load(-1, format));
  return result;
}

Status ArrowFile::Load(int descriptor, ArrowFormat format) {
  SZL_ASSIGN_OR_RETURN(const ArrowModule apache, TheArrowModule());
  const ArrowModule::Input input = {descriptor, ranges_ ? ranges_->file.size : 0, Ranges::Read,
                                    ranges_.get()};
  void* reader = nullptr;
  Owned<ArrowSchema> schema;
  if (const Status opened = apache.Check(apache.open(&input, format, &reader, &schema));
      !opened.ok()) {
    SZL_RETURN_IF_ERROR(read_failure());
    return Error("the file is damaged, cut short or not {}: {}",
                 format == ArrowFormat::kParquet ? "Parquet" : "Arrow", opened.message());
  }
  reader_.reset(reader, apache.close);
  SZL_ASSIGN_OR_RETURN(schema_, Column::Of(schema));
  for (size_t i = 0; i < apache.row_groups(reader); ++i)
    group_rows_.push_back(apache.rows_in_group(reader, i));
  return {};
}

std::vector<ByteRange> ArrowFile::RangesOf(size_t group, std::span<const uint8_t> leaves) const {
  std::vector<ByteRange> ranges;
  for (size_t leaf = 0; leaf < leaves.size(); ++leaf) {
    if (leaves[leaf] != 0) ranges.push_back(TheArrowModule()->range(reader_.get(), group, leaf));
  }
  return ranges;
}

Status ArrowFile::read_failure() const {
  if (!ranges_) return {};
  const std::scoped_lock lock(ranges_->mutex);
  return ranges_->failure;
}

Result<std::shared_ptr<RowStream>> ArrowFile::Read(const Request& request) const {
  const ArrowModule& apache = *TheArrowModule();
  Owned<ArrowArrayStream> stream;
  SZL_RETURN_IF_ERROR(apache.Check(apache.read(reader_.get(), request.group, request.leaves.data(),
                                               request.leaves.size(), request.rows.data(),
                                               request.rows.size(), request.batch_rows, &stream)));
  return RowStream::Open(std::move(stream));
}

bool ArrowFile::HasDictionary(size_t group, size_t leaf) const {
  return TheArrowModule()->has_dictionary(reader_.get(), group, leaf);
}

std::vector<ColumnStatistics> ArrowFile::StatisticsOf(size_t column) const {
  enum Part : uint8_t { kLeast, kGreatest, kNulls, kIsOrdered };
  const auto read = [&]() -> Result<RowRange> {
    const ArrowModule& apache = *TheArrowModule();
    Owned<ArrowArrayStream> stream;
    SZL_RETURN_IF_ERROR(apache.Check(apache.statistics(reader_.get(), column, &stream)));
    SZL_ASSIGN_OR_RETURN(const auto rows, RowStream::Open(std::move(stream)));
    return rows->Next(std::ssize(group_rows_));
  };
  std::vector<ColumnStatistics> groups(group_rows_.size());
  const Result<RowRange> footer = read();
  for (int64_t i = 0; footer.ok() && i < footer->size; ++i) {
    const ColumnCell row = (*footer)[i];
    ColumnStatistics& group = groups[i];
    group.owner = *footer;
    if (!row.field(kNulls).is_null()) group.nulls = row.field(kNulls).integer();
    if (group.nulls > group_rows_[i]) {
      group.nulls.reset();
    } else if (row.field(kIsOrdered).boolean() && !row.field(kLeast).is_null() &&
               !row.field(kGreatest).is_null()) {
      group.bounds = {row.field(kLeast), row.field(kGreatest)};
    }
  }
  return groups;
}

Status WriteArrowFile(Owned<ArrowArrayStream> rows, ArrowFormat format,
                      const std::function<Status(std::string_view)>& write) {
  SZL_ASSIGN_OR_RETURN(const ArrowModule apache, TheArrowModule());
  struct Output {
    const std::function<Status(std::string_view)>& write;
    Status status;
  } output = {write};
  const auto take = [](void* context, const char* bytes, size_t size) {
    Output& target = *static_cast<Output*>(context);
    if (target.status.ok()) target.status = target.write({bytes, size});
    return target.status.ok();
  };
  Status written = apache.Check(apache.write(&rows, format, take, &output));
  SZL_RETURN_IF_ERROR(output.status);
  return written;
}

}  // namespace szl
