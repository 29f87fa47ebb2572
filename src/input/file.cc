#include "input/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "base/read_file.h"

namespace szl {
namespace {

// A pipe holds 64 KiB unless asked for more, which would keep its writer and us in lockstep.
constexpr int kPipeSize = 1 << 20;

Status ReadError() { return Error("cannot read: {}", std::generic_category().message(errno)); }

Status ShrankError() { return Error("the file shrank while it was being read"); }

}  // namespace

Interrupt::Interrupt() : event_(eventfd(0, EFD_CLOEXEC)) {}

Interrupt::~Interrupt() { close(event_); }

void Interrupt::Raise() const { eventfd_write(event_, 1); }

Status Interrupt::AwaitReadable(int descriptor) const {
  std::array<pollfd, 2> waits = {
      {{.fd = event_, .events = POLLIN}, {.fd = descriptor, .events = POLLIN}}};
  while (poll(waits.data(), waits.size(), -1) < 0) {
    if (errno != EINTR) return ReadError();
  }
  return waits[0].revents == 0 ? Status() : Error("reading was stopped");
}

Result<std::unique_ptr<InputFile>> InputFile::Open(const std::string& path,
                                                   const Interrupt& interrupt) {
  // Without O_NONBLOCK, opening a named pipe would wait for its writer beyond interruption.
  const int descriptor = path == kStandardInputPath
                             ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                             : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return SystemError("open", path);
  return std::make_unique<InputFile>(descriptor, interrupt);
}

InputFile::InputFile(int descriptor, const Interrupt& interrupt)
    : descriptor_(descriptor), interrupt_(interrupt) {
  struct stat info = {};
  fstat(descriptor_, &info);
  if (S_ISFIFO(info.st_mode)) fcntl(descriptor_, F_SETPIPE_SZ, kPipeSize);
  if (S_ISREG(info.st_mode)) {
    origin_ = std::clamp<off_t>(lseek(descriptor_, 0, SEEK_CUR), 0, info.st_size);
    size_ = info.st_size - origin_;
  }
}

InputFile::~InputFile() { close(descriptor_); }

Result<size_t> InputFile::Read(std::span<char> out) {
  while (true) {
    if (!size_) SZL_RETURN_IF_ERROR(interrupt_.AwaitReadable(descriptor_));
    const ssize_t count = read(descriptor_, out.data(), out.size());
    if (count == 0 && HasShrunk()) return ShrankError();
    if (count >= 0) {
      position_ += count;
      return static_cast<size_t>(count);
    }
    if (errno != EINTR && errno != EAGAIN) return ReadError();
  }
}

Status InputFile::ReadAt(uint64_t offset, std::span<char> out) const {
  while (!out.empty()) {
    const ssize_t count =
        pread(descriptor_, out.data(), out.size(), static_cast<off_t>(origin_ + offset));
    if (count == 0) return ShrankError();
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return ReadError();
    offset += count;
    out = out.subspan(count);
  }
  return {};
}

void InputFile::SeekToEnd() const { lseek(descriptor_, 0, SEEK_END); }

// An early end is not proof: the files of /sys claim a size that they do not have.
bool InputFile::HasShrunk() const {
  struct stat info = {};
  return size_ && position_ < *size_ && fstat(descriptor_, &info) == 0 &&
         static_cast<uint64_t>(info.st_size) < origin_ + *size_;
}

Result<std::optional<uint64_t>> MeasureFile(const std::string& path) {
  struct stat info = {};
  if ((path == kStandardInputPath ? fstat(STDIN_FILENO, &info) : stat(path.c_str(), &info)) != 0) {
    return SystemError("open", path);
  }
  if (S_ISDIR(info.st_mode)) return Error("cannot read {}: it is a directory", path);
  return S_ISREG(info.st_mode) ? std::optional<uint64_t>(info.st_size) : std::nullopt;
}

}  // namespace szl
