#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/status.h"
#include "input/stream.h"

namespace szl {

inline constexpr std::string_view kStandardInputPath = "-";

// Lets one thread end another's wait for a pipe.
class Interrupt {
 public:
  Interrupt();
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt();

  void Raise() const;
  // Waits until `descriptor` can be read. Fails once Raise has been called.
  Status AwaitReadable(int descriptor) const;

 private:
  int event_;
};

// An open file, pipe or terminal. It is read, never mapped: were a mapped file to shrink, we would
// die of SIGBUS.
class InputFile final : public Stream {
 public:
  // `interrupt` must outlive the file.
  static Result<std::unique_ptr<InputFile>> Open(const std::string& path,
                                                 const Interrupt& interrupt);
  InputFile(int descriptor, const Interrupt& interrupt);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() override;

  // What there was to read when a regular file was opened.
  std::optional<uint64_t> size() const { return size_; }
  // How much Read has given.
  uint64_t position() const { return position_; }

  Result<size_t> Read(std::span<char> out) override;

  // Fills `out` from within size(). Any number of threads may call it at once.
  Status ReadAt(uint64_t offset, std::span<char> out) const;
  // Leaves standard input as reading it all would have.
  void SeekToEnd() const;

 private:
  bool HasShrunk() const;

  int descriptor_;
  const Interrupt& interrupt_;
  std::optional<uint64_t> size_;
  uint64_t origin_ = 0;  // Standard input may have been partly read already.
  uint64_t position_ = 0;
};

// Fails if `path` is missing or a directory. Only a regular file has a size.
Result<std::optional<uint64_t>> MeasureFile(const std::string& path);

}  // namespace szl
