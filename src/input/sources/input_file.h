#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/status.h"
#include "formats/framing/stream.h"
#include "input/sources/source.h"

namespace szl {

// One reading of a file, pipe or terminal, as a Stream. It notices if the file shrinks or is
// refilled meanwhile.
class InputFile final : public Stream {
 public:
  // `interrupt` must outlive the file.
  // `unread` are bytes that have been taken from a pipe, and come first.
  InputFile(std::shared_ptr<StoredFile> file, const Interrupt& interrupt,
            std::string_view unread = {});
  InputFile(File file, const Interrupt& interrupt, std::string_view unread = {});

  // As the file was when this reading began.
  const FileInfo& info() const { return info_; }
  // Only a regular file has a size.
  std::optional<uint64_t> size() const {
    return info_.is_regular() ? std::optional(info_.size) : std::nullopt;
  }
  // How much Read has given.
  uint64_t position() const { return position_; }
  // Whether Read has been asked for more than there was.
  bool has_run_out() const { return has_run_out_; }
  // Whether a read has failed because the file is no longer what it was.
  bool has_changed() const { return has_changed_; }
  const std::shared_ptr<StoredFile>& stored() const { return file_; }
  const File* local_file() const { return file_->local_file(); }

  Result<size_t> Read(std::span<char> out) override;

  // Fills `out` from within size(). Any number of threads may call it at once.
  Status ReadAt(uint64_t offset, std::span<char> out) const;
  // Reads on from `offset`, which may be past size(), as far as the file goes by now.
  Result<size_t> ReadPast(uint64_t offset, std::span<char> out) const;

 private:
  bool HasShrunk() const;
  Status CheckUnchanged(bool has_shrunk) const;

  const std::shared_ptr<StoredFile> file_;
  const Interrupt& interrupt_;
  const FileInfo info_;
  uint64_t position_ = 0;
  bool has_run_out_ = false;
  std::string_view unread_;
  std::string first_bytes_;  // Of a regular file, as they were when it was opened.
  mutable std::atomic<bool> has_changed_ = false;
};

}  // namespace szl
