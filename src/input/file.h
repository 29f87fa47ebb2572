#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/status.h"
#include "formats/framing/stream.h"
#include "os/file.h"

namespace szl {

// A file, pipe or terminal as a Stream, which notices if the file shrinks or is refilled.
class InputFile final : public Stream {
 public:
  // `interrupt` must outlive the file.
  // `unread` are bytes that have been taken from a pipe, and come first.
  InputFile(File file, const Interrupt& interrupt, std::string_view unread = {});

  // What there was to read when a regular file was opened.
  std::optional<uint64_t> size() const { return size_; }
  // How much Read has given.
  uint64_t position() const { return position_; }
  // Whether Read has been asked for more than there was.
  bool has_run_out() const { return has_run_out_; }

  Result<size_t> Read(std::span<char> out) override;

  // Fills `out` from within size(). Any number of threads may call it at once.
  Status ReadAt(uint64_t offset, std::span<char> out) const;
  // Reads on from `offset`, which may be past size(), as far as the file goes by now.
  Result<size_t> ReadPast(uint64_t offset, std::span<char> out) const;

  // Whether a read has failed because the file is no longer what it was.
  bool has_changed() const { return has_changed_; }

  const FileInfo& info() const { return info_; }

  // Null unless this is all of a regular file.
  const File* whole_file() const { return size_ && origin_ == 0 ? &file_ : nullptr; }

  // Leaves standard input as reading it all would have.
  void SeekToEnd() const;

 private:
  bool HasShrunk() const;
  Status CheckUnchanged(bool has_shrunk) const;

  File file_;
  const Interrupt& interrupt_;
  std::optional<uint64_t> size_;
  uint64_t origin_ = 0;  // Standard input may have been partly read already.
  uint64_t position_ = 0;
  bool has_run_out_ = false;
  std::string_view unread_;
  FileInfo info_;
  std::string first_bytes_;  // Of a regular file, as they were when it was opened.
  mutable std::atomic<bool> has_changed_ = false;
};

// Whether it has been written to in the last seconds.
bool IsFresh(const FileInfo& info);

// Fails if `path` is missing or a directory. Only a regular file has a size.
Result<std::optional<uint64_t>> MeasureFile(const std::string& path);

}  // namespace szl
