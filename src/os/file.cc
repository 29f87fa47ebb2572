#include "os/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/url.h"

namespace szl {
namespace {

Result<File> Duplicate(int descriptor, std::string name) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) return SystemError("use", name);
  return File(copy, std::move(name));
}

// After -1, see errno.
int OpenDescriptor(const std::string& path, int flags) {
  while (true) {
    const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
    if (descriptor >= 0) return descriptor;
    if (errno == EWOULDBLOCK && (flags & O_NONBLOCK) != 0) {
      flags &= ~O_NONBLOCK;  // A file server holds a lease, which it will soon give up.
    } else if (errno != EINTR) {
      return -1;
    }
  }
}

Result<File> OpenPath(const std::string& path, int flags, std::string_view verb) {
  const int descriptor = OpenDescriptor(path, flags);
  if (descriptor < 0) return SystemError(verb, path);
  return File(descriptor, path);
}

// Of `path`, or with an empty one of `descriptor`. After nothing, see errno.
std::optional<FileInfo> Examine(int descriptor, const char* path) {
  struct statx facts{};
  if (statx(descriptor, path, descriptor == AT_FDCWD ? 0 : AT_EMPTY_PATH,
            STATX_BASIC_STATS | STATX_BTIME, &facts) != 0)
    return std::nullopt;
  using Type = FileInfo::Type;
  Type type = Type::kOther;
  if (S_ISREG(facts.stx_mode)) type = Type::kRegular;
  if (S_ISDIR(facts.stx_mode)) type = Type::kFolder;
  if (S_ISFIFO(facts.stx_mode)) type = Type::kPipe;
  const auto nanoseconds = [](const statx_timestamp& time) -> int64_t {
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  return FileInfo{
      .type = type,
      .size = facts.stx_size,
      .identity = {makedev(facts.stx_dev_major, facts.stx_dev_minor), facts.stx_ino},
      .is_deleted = facts.stx_nlink == 0,
      .modified = nanoseconds(facts.stx_mtime),
      .changed = nanoseconds(facts.stx_ctime),
      .accessed = nanoseconds(facts.stx_atime),
      .created = (facts.stx_mask & STATX_BTIME) != 0 ? nanoseconds(facts.stx_btime) : 0};
}

// Returns false if `event`, which may be -1, became readable first.
bool AwaitReadable(int descriptor, int event) {
  std::array<pollfd, 2> waits = {
      {{.fd = event, .events = POLLIN}, {.fd = descriptor, .events = POLLIN}}};
  while (poll(waits.data(), waits.size(), -1) < 0 && errno == EINTR) continue;
  return waits[0].revents == 0;
}

// Takes memory only as the bytes arrive, since `size` may come from a damaged file.
template <class ReadMore>
Result<std::string> ReadGradually(uint64_t size, uint64_t step, ReadMore read_more) {
  std::string bytes;
  size_t done = 0;
  while (done < size) {
    if (done == bytes.size()) bytes.resize(std::min(size, done + std::max(done, step)));
    SZL_ASSIGN_OR_RETURN(const size_t count, read_more(done, std::span(bytes).subspan(done)));
    if (count == 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

}  // namespace

Interrupt::Interrupt() : event_(eventfd(0, EFD_CLOEXEC)) {}

Interrupt::~Interrupt() { close(event_); }

void Interrupt::Raise() const { eventfd_write(event_, 1); }

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<File> File::Open(const std::string& path) {
  if (path == kStandardInputPath) return Duplicate(STDIN_FILENO, "standard input");
  return OpenPath(path, O_RDONLY, "open");
}

Result<File> File::OpenWithoutWaiting(const std::string& path) {
  // A regular file that a file server has leased can only be opened by waiting.
  const Result<FileInfo> info = InfoOf(path);
  if (path == kStandardInputPath || (info.ok() && info->is_regular())) return Open(path);
  return OpenPath(path, O_RDONLY | O_NONBLOCK, "open");
}

bool File::AwaitInput(std::chrono::milliseconds timeout) const {
  pollfd wait = {.fd = descriptor_, .events = POLLIN};
  return poll(&wait, 1, static_cast<int>(timeout.count())) > 0;
}

std::string RealPath(const std::string& path) {
  if (IsUrl(path)) return path;
  std::error_code error;
  const std::string real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : real;
}

Result<File> File::InMemory() {
  const int descriptor = memfd_create("szl", MFD_CLOEXEC);
  if (descriptor < 0) return SystemError("create", "a file in memory");
  return File(descriptor, "a file in memory");
}

Result<File> File::Share() const { return Duplicate(descriptor_, name_); }

void File::Unlock() const { flock(descriptor_, LOCK_UN); }

Result<File> File::Lock(const std::string& path, const std::function<void()>& on_wait) {
  SZL_ASSIGN_OR_RETURN(File file, OpenPath(path, O_RDWR | O_CREAT, "create"));
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return file;
  on_wait();
  while (flock(file.descriptor(), LOCK_EX) != 0) {
    if (errno != EINTR) return SystemError("lock", path);
  }
  return file;
}

Result<File> File::Create(const std::string& path) {
  return OpenPath(path, O_WRONLY | O_APPEND | O_CREAT | O_TRUNC, "create");
}

Result<File> File::OpenToAppend(const std::string& path) {
  return OpenPath(path, O_WRONLY | O_APPEND, "write");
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

uint64_t File::Offset() const { return std::max<off_t>(lseek(descriptor_, 0, SEEK_CUR), 0); }

void File::Seek(uint64_t offset) const { lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET); }

void File::EnlargePipe() const { fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20); }

void File::KeepAccessTime() const {
  fcntl(descriptor_, F_SETFL, fcntl(descriptor_, F_GETFL) | O_NOATIME);
}

Result<size_t> File::ReadSome(std::span<char> out, const Interrupt* interrupt) {
  const int event = interrupt == nullptr ? -1 : interrupt->event_;
  for (bool must_wait = interrupt != nullptr;; must_wait = true) {
    if (must_wait && !AwaitReadable(descriptor_, event)) return Error("reading was stopped");
    const ssize_t count = read(descriptor_, out.data(), out.size());
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EINTR && errno != EAGAIN) return SystemError("read", name_);
  }
}

Result<std::string> File::Read(uint64_t size) {
  return ReadGradually(size, 1 << 16, [&](size_t, std::span<char> out) { return ReadSome(out); });
}

Result<size_t> File::ReadAt(uint64_t offset, std::span<char> out) const {
  size_t done = 0;
  while (done < out.size()) {
    const ssize_t count =
        pread(descriptor_, &out[done], out.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count > 0) done += count;
    if (count < 0 && errno != EINTR) return SystemError("read", name_);
  }
  return done;
}

Result<std::string> File::ReadAt(uint64_t offset, uint64_t size) const {
  return ReadGradually(
      size, 1 << 20, [&](size_t done, std::span<char> out) { return ReadAt(offset + done, out); });
}

Status File::Write(std::string_view bytes) {
  return WriteAll(descriptor_, bytes) ? Status() : SystemError("write", name_);
}

Status File::Close() {
  // Linux closes the descriptor even when it reports an interruption.
  if (descriptor_ < 0 || close(std::exchange(descriptor_, -1)) == 0 || errno == EINTR) return {};
  return SystemError("write", name_);
}

Result<FileInfo> InfoOf(const std::string& path) {
  const std::optional<FileInfo> info =
      path == kStandardInputPath ? Examine(STDIN_FILENO, "") : Examine(AT_FDCWD, path.c_str());
  if (!info) return SystemError("open", path);
  return *info;
}

FileInfo InfoOfDescriptor(int descriptor) { return Examine(descriptor, "").value_or(FileInfo()); }

Result<std::string> ReadFile(const std::string& path, size_t limit) {
  SZL_ASSIGN_OR_RETURN(File file, OpenPath(path, O_RDONLY, "open"));
  SZL_ASSIGN_OR_RETURN(std::string contents, file.Read(std::max(limit, limit + 1)));
  if (contents.size() <= limit) return contents;
  return Error("cannot read {}: it is larger than the limit of {} bytes", path, limit);
}

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable = {.fd = descriptor, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

Status SystemError(std::string_view verb, std::string_view path) {
  return Error("cannot {}{}{}: {}", verb, path.empty() ? "" : " ", path,
               std::generic_category().message(errno));
}

}  // namespace szl
