// Files, pipes and terminals. They are read and never mapped: were a mapped file to shrink, the
// process would die of SIGBUS.
#pragma once

#include <chrono>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"

namespace szl {

// The path that stands for standard input, or standard output.
inline constexpr std::string_view kStandardInputPath = "-";

// The same for all the names and links of one file.
struct FileIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;

  auto operator<=>(const FileIdentity&) const = default;
};

struct ByteRange {
  uint64_t size() const { return end - begin; }

  uint64_t begin = 0;
  uint64_t end = 0;
};

struct FileInfo {
  enum class Type : uint8_t { kRegular, kFolder, kPipe, kOther };

  bool is_regular() const { return type == Type::kRegular; }

  Type type = Type::kOther;
  uint64_t size = 0;
  FileIdentity identity;
  bool is_deleted = false;  // It is open, but has no name left.

  // In nanoseconds since 1970.
  int64_t modified = 0;  // Its content. Programs such as `touch` and `gzip` can set it.
  int64_t changed = 0;   // Its content, name or rights. Only the system sets it.
  int64_t accessed = 0;
  int64_t created = 0;  // 0 if the file system does not say.
};

// Follows symbolic links; "-" is standard input.
Result<FileInfo> InfoOf(const std::string& path);
FileInfo InfoOfDescriptor(int descriptor);

// Absolute, and with the links in it followed as far as it exists. A URL stays as it is.
std::string RealPath(const std::string& path);

// Lets one thread end another's wait for a pipe.
class Interrupt {
 public:
  Interrupt();
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt();

  // Ends the waits in progress and all later ones. Safe in a signal handler.
  void Raise() const;

 private:
  friend class File;

  int event_;
};

// An open file, unbuffered. Errors carry its name, unless that is empty. No call fails because a
// signal arrived or because the descriptor is non-blocking.
class File {
 public:
  // Takes ownership of `descriptor`.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&& other) noexcept;
  ~File();

  // For reading; "-" is standard input.
  static Result<File> Open(const std::string& path);

  // As Open, but a named pipe's writer is not waited for until ReadSome is given an Interrupt.
  static Result<File> OpenWithoutWaiting(const std::string& path);
  // Another handle on the same open file. The two share an offset.
  Result<File> Share() const;

  // Waits until no other process holds the lock on the file, which is created if need be. The lock
  // lasts as long as the result. `on_wait` is called first, if there is any waiting.
  static Result<File> Lock(const std::string& path, const std::function<void()>& on_wait);
  void Unlock() const;

  // For writing at the end. Create first makes the file or empties it.
  static Result<File> Create(const std::string& path);
  static Result<File> OpenToAppend(const std::string& path);
  static Result<File> StandardOutput();
  static Result<File> InMemory();

  // A file in `folder` that has no name there, and so cannot outlive the process.
  static Result<File> Temporary(const std::string& folder);

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }

  FileInfo Info() const { return InfoOfDescriptor(descriptor_); }
  // Where in a regular file the next Read starts.
  uint64_t Offset() const;
  void Seek(uint64_t offset) const;
  // Whether ReadAt can read all that Read would, which it cannot of a pipe.
  bool IsAtStartOfRegularFile() const { return Info().is_regular() && Offset() == 0; }
  // A pipe holds 64 KiB unless asked for more, which keeps its writer and reader in lockstep.
  void EnlargePipe() const;

  // Makes reading leave FileInfo::accessed as it is, if the file's owner is the user.
  void KeepAccessTime() const;

  // Whether a read would return at once, or does so within `timeout`.
  bool AwaitInput(std::chrono::milliseconds timeout) const;

  // Reads at least one byte, or none at the end. Fails once `interrupt` has been raised.
  Result<size_t> ReadSome(std::span<char> out, const Interrupt* interrupt = nullptr);
  // The next `size` bytes, or fewer if the file ends first.
  Result<std::string> Read(uint64_t size);

  // These read a regular file at `offset`, less than was asked only if it ends first. Any threads
  // may call them at once.
  Result<size_t> ReadAt(uint64_t offset, std::span<char> out) const;
  Result<std::string> ReadAt(uint64_t offset, uint64_t size) const;

  Status Write(std::string_view bytes);

  // A network file system may report a failed write only here; the destructor would ignore it.
  Status Close();

 private:
  int descriptor_;
  std::string name_;
};

// The whole of a file or pipe, which must hold at most `limit` bytes. "-" is an ordinary name.
Result<std::string> ReadFile(const std::string& path, size_t limit);

// Writes every byte to a descriptor that no File owns. After false, see errno.
[[nodiscard]] bool WriteAll(int descriptor, std::string_view bytes);

// "cannot VERB PATH: " and the text of errno.
Status SystemError(std::string_view verb, std::string_view path);

}  // namespace szl
