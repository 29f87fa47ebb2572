#include "results/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/read_file.h"
#include "base/write_all.h"

namespace szl {
namespace {

Result<File> Duplicate(int descriptor, std::string name) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) return SystemError("use", name);
  return File(copy, std::move(name));
}

// Takes memory only as the bytes arrive, since `size` may come from a damaged file.
template <class ReadSome>
Result<std::string> Fill(std::string_view name, uint64_t size, ReadSome read_some) {
  constexpr uint64_t kStep = 1 << 20;
  std::string bytes;
  size_t done = 0;
  while (done < size) {
    if (done == bytes.size()) bytes.resize(std::min(size, done + kStep));
    const ssize_t count = read_some(done, &bytes[done], bytes.size() - done);
    if (count == 0) break;
    if (count > 0) done += count;
    if (count < 0 && errno != EINTR) return SystemError("read", name);
  }
  bytes.resize(done);
  return bytes;
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<File> File::Open(const std::string& path) {
  if (path == "-") return Duplicate(STDIN_FILENO, "standard input");
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemError("open", path);
  return File(descriptor, path);
}

Result<File> File::StandardOutput() { return Duplicate(STDOUT_FILENO, "standard output"); }

Result<File> File::Temporary(const std::string& folder) {
  std::string name = fmt::format("a temporary file in {} (see --temp_dir)", folder);
  int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0 && errno == EOPNOTSUPP) {  // As on NFS.
    std::string path = folder + "/szl-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor >= 0) unlink(path.c_str());
  }
  if (descriptor < 0) return SystemError("create", name);
  return File(descriptor, std::move(name));
}

Result<std::string> File::Read(uint64_t size) {
  return Fill(name_, size, [&](size_t /*done*/, char* buffer, size_t room) {
    return read(descriptor_, buffer, room);
  });
}

Result<std::string> File::ReadAt(uint64_t offset, uint64_t size) const {
  return Fill(name_, size, [&](size_t done, char* buffer, size_t room) {
    return pread(descriptor_, buffer, room, static_cast<off_t>(offset + done));
  });
}

Status File::Write(std::string_view bytes) {
  return WriteAll(descriptor_, bytes) ? Status() : SystemError("write", name_);
}

bool File::IsAtStartOfRegularFile() const {
  struct stat info{};
  return fstat(descriptor_, &info) == 0 && S_ISREG(info.st_mode) &&
         lseek(descriptor_, 0, SEEK_CUR) == 0;
}

}  // namespace szl
