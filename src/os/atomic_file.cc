// The new contents are written to a file with no name, which the kernel removes however the
// process ends. Linux cannot link such a file over another, so at the very end it is given a draft
// name and renamed, with signals held off between the two calls.
//
// Some files can be written but not replaced: one that is mounted into a container, or lies in a
// folder that is not ours. Those are overwritten, but only once the new contents are complete.
#include "os/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>

#include "os/resources.h"

namespace szl {
namespace {

namespace fs = std::filesystem;

// Where writing to `path` would write, even if nothing is there yet.
fs::path FollowLinks(fs::path path) {
  std::error_code error;
  while (fs::is_symlink(path, error)) path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

fs::path FolderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// Hadoop, ls and `szl dump FOLDER` all pass over names that start with a dot.
std::string DraftName(const fs::path& target) {
  return FolderOf(target) / fmt::format(".szl-{:08x}", std::random_device()());
}

bool Link(const File& file, const std::string& path) {
  const std::string self = fmt::format("/proc/self/fd/{}", file.descriptor());
  return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool ForbidsReplacing(int error) {
  return error == EBUSY || error == EACCES || error == EPERM || error == EROFS;
}

// Makes a new name durable, unless the folder is unreadable or its file system has no way to.
bool SyncFolder(const fs::path& path) {
  const File folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path);
  return folder.descriptor() < 0 || fsync(folder.descriptor()) == 0 || errno == EINVAL;
}

}  // namespace

Result<AtomicFile> AtomicFile::Create(const std::string& path) {
  if (path == "-") {
    SZL_ASSIGN_OR_RETURN(File file, File::StandardOutput());
    return AtomicFile(std::move(file), "", "");
  }
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) return SystemError("write", path);
  if (exists && !S_ISREG(old.st_mode)) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) return SystemError("write", path);
    return AtomicFile(File(descriptor, path), "", "");
  }

  const fs::path target = FollowLinks(path);
  std::string draft;
  int descriptor = open(FolderOf(target).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno == EOPNOTSUPP) {  // As on NFS.
    draft = DraftName(target);
    descriptor = open(draft.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  }
  if (descriptor < 0 && exists && ForbidsReplacing(errno)) {
    SZL_ASSIGN_OR_RETURN(File elsewhere, File::Temporary(TemporaryFolder()));
    AtomicFile result(std::move(elsewhere), target, "");
    result.must_overwrite_ = true;
    return result;
  }
  if (descriptor < 0) return SystemError("write", path);
  AtomicFile result(File(descriptor, path), target, std::move(draft));
  if (exists && fchmod(descriptor, old.st_mode & ACCESSPERMS) != 0) {
    return SystemError("write", path);
  }
  return result;
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

Status AtomicFile::Commit() {
  if (publish_) return publish_(file_);
  if (target_.empty()) return file_.Close();
  if (fsync(file_.descriptor()) != 0) return SystemError("write", file_.name());

  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &previous);
  const Status status = must_overwrite_ ? Overwrite() : PutInPlace();
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  SZL_RETURN_IF_ERROR(status);
  return SyncFolder(FolderOf(target_)) ? Status() : SystemError("write", file_.name());
}

Status AtomicFile::PutInPlace() {
  if (draft_.empty()) {
    if (Link(file_, target_)) return {};
    std::string draft = DraftName(target_);
    if (!Link(file_, draft)) return SystemError("write", file_.name());
    draft_ = std::move(draft);
  }
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) {
    return ForbidsReplacing(errno) ? Overwrite() : SystemError("replace", file_.name());
  }
  draft_.clear();
  return {};
}

Status AtomicFile::Overwrite() {
  constexpr uint64_t kStep = 1 << 20;
  SZL_ASSIGN_OR_RETURN(File target, File::Create(target_));
  for (uint64_t offset = 0;; offset += kStep) {
    SZL_ASSIGN_OR_RETURN(const std::string bytes, file_.ReadAt(offset, kStep));
    if (bytes.empty()) break;
    SZL_RETURN_IF_ERROR(target.Write(bytes));
  }
  return fsync(target.descriptor()) == 0 ? target.Close() : SystemError("write", target_);
}

}  // namespace szl
