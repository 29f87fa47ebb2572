#include "job/file_outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/read_file.h"
#include "base/write_all.h"

namespace szl {
namespace {

constexpr size_t kFilesKeptOpen = 8;
constexpr size_t kMaxPendingBytes = size_t{8} << 20;
constexpr int kOpenFlags = O_WRONLY | O_APPEND | O_CLOEXEC;

}  // namespace

FileOutputs::~FileOutputs() {
  for (const File* file : open_) close(file->descriptor);
}

Status FileOutputs::Write(std::string_view name, std::string_view text) {
  auto found = by_name_.find(absl::string_view(name.data(), name.size()));
  if (found == by_name_.end()) {
    SZL_ASSIGN_OR_RETURN(File* const file, Create(std::string(name)));
    found = by_name_.emplace(std::string(name), file).first;
  }
  found->second->pending += text;
  pending_bytes_ += text.size();
  return pending_bytes_ > kMaxPendingBytes ? FlushAll() : Status();
}

Status FileOutputs::FlushOpenFiles() {
  for (File* file : open_) SZL_RETURN_IF_ERROR(Flush(*file));
  return {};
}

Status FileOutputs::Close() {
  SZL_RETURN_IF_ERROR(FlushAll());
  for (File* file : std::exchange(open_, {})) {
    if (close(std::exchange(file->descriptor, -1)) != 0) return SystemError("write", file->name);
  }
  return {};
}

Result<FileOutputs::File*> FileOutputs::Create(const std::string& name) {
  struct stat facts{};
  if (stat(name.c_str(), &facts) == 0) {
    const auto known = by_identity_.find({facts.st_dev, facts.st_ino});
    if (known != by_identity_.end()) return known->second;
  }
  SZL_RETURN_IF_ERROR(inputs_.Protect(name));
  const int descriptor = open(name.c_str(), kOpenFlags | O_CREAT | O_TRUNC, 0666);
  if (descriptor < 0 || fstat(descriptor, &facts) != 0) return SystemError("create", name);

  File& file = files_.emplace_back(File{.name = name});
  by_identity_[{facts.st_dev, facts.st_ino}] = &file;
  // To close a named pipe would tell its reader that we had finished.
  if (open_.size() < kFilesKeptOpen || !S_ISREG(facts.st_mode)) {
    file.descriptor = descriptor;
    open_.push_back(&file);
  } else {
    close(descriptor);
  }
  return &file;
}

Status FileOutputs::Flush(File& file) {
  if (file.pending.empty()) return {};
  const std::string text = std::exchange(file.pending, {});
  pending_bytes_ -= text.size();

  const bool is_open = file.descriptor >= 0;
  const int descriptor = is_open ? file.descriptor : open(file.name.c_str(), kOpenFlags);
  if (descriptor < 0) return SystemError("write", file.name);
  Status status = WriteAll(descriptor, text) ? Status() : SystemError("write", file.name);
  if (!is_open && close(descriptor) != 0) return SystemError("write", file.name);
  return status;
}

Status FileOutputs::FlushAll() {
  for (File& file : files_) SZL_RETURN_IF_ERROR(Flush(file));
  return {};
}

}  // namespace szl
