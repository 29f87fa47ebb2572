#include "input/sources/local_source.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <utility>

namespace szl {
namespace {

class LocalFile final : public StoredFile {
 public:
  explicit LocalFile(File file) : file_(std::move(file)) {
    file_.set_name("");
    const FileInfo info = file_.Info();
    if (info.type == FileInfo::Type::kPipe) file_.EnlargePipe();
    is_regular_ = info.is_regular();
    if (!is_regular_) return;
    origin_ = std::min(file_.Offset(), info.size);
    // Standard input shares its offset with the shell, which expects it to have been read.
    file_.Seek(info.size);
  }

  FileInfo Info() const override {
    FileInfo info = file_.Info();
    info.size -= std::min(origin_, info.size);
    return info;
  }

  Result<size_t> ReadAt(uint64_t offset, std::span<char> out) const override {
    return file_.ReadAt(origin_ + offset, out);
  }

  Result<size_t> ReadSome(std::span<char> out, const Interrupt& interrupt) override {
    return file_.ReadSome(out, &interrupt);
  }

  const File* local_file() const override { return is_regular_ && origin_ == 0 ? &file_ : nullptr; }

 private:
  File file_;
  bool is_regular_ = false;
  uint64_t origin_ = 0;  // Standard input may have been partly read already.
};

class LocalFileSystem final : public Source {
 public:
  Result<FileInfo> Stat(const std::string& path) const override { return InfoOf(path); }

  Result<std::vector<FolderEntry>> List(const std::string& folder) const override {
    namespace fs = std::filesystem;
    std::vector<FolderEntry> entries;
    std::error_code error;
    for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
      std::error_code cause;
      FolderEntry entry = {it->path().filename(), InfoOf(it->path()), it->is_symlink(cause)};
      if (!entry.info.ok()) {
        if (fs::status(it->path(), cause).type() == fs::file_type::not_found) continue;
        entry.info = cause ? Error("cannot read {}: {}", it->path().native(), cause.message())
                           : InfoOf(it->path());
      }
      entries.push_back(std::move(entry));
    }
    if (error && error != std::errc::no_such_file_or_directory)
      return Error("cannot read {}: {}", folder, error.message());
    return entries;
  }

  Result<std::shared_ptr<StoredFile>> Open(const std::string& path) const override {
    SZL_ASSIGN_OR_RETURN(File file, File::OpenWithoutWaiting(path));
    if (path != kStandardInputPath) file.KeepAccessTime();
    return AsStoredFile(std::move(file));
  }

  std::string Resolve(const std::string& path) const override { return RealPath(path); }

  int64_t Now() const override {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }
};

}  // namespace

const Source& LocalSource() {
  static const LocalFileSystem source;
  return source;
}

std::shared_ptr<StoredFile> AsStoredFile(File file) {
  return std::make_shared<LocalFile>(std::move(file));
}

}  // namespace szl
