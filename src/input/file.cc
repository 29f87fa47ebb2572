#include "input/file.h"

#include <algorithm>
#include <ctime>
#include <utility>

namespace szl {

InputFile::InputFile(File file, const Interrupt& interrupt, std::string_view unread)
    : file_(std::move(file)), interrupt_(interrupt), unread_(unread) {
  file_.set_name("");  // A Stream's caller adds the name to its errors.
  info_ = file_.Info();
  if (info_.type == FileInfo::Type::kPipe) file_.EnlargePipe();
  if (info_.is_regular()) {
    origin_ = std::min(file_.Offset(), info_.size);
    size_ = info_.size - origin_;
    // The files of /proc and /sys claim no size or one page, and change as they please.
    const uint64_t watched = info_.size == 4096 ? 0 : std::min<uint64_t>(info_.size, 256);
    if (Result<std::string> bytes = file_.ReadAt(0, watched); bytes.ok())
      first_bytes_ = *std::move(bytes);
  }
}

Result<size_t> InputFile::Read(std::span<char> out) {
  if (const size_t count = unread_.copy(out.data(), out.size()); count != 0) {
    unread_.remove_prefix(count);
    position_ += count;
    return count;
  }
  SZL_ASSIGN_OR_RETURN(const size_t count, file_.ReadSome(out, size_ ? nullptr : &interrupt_));
  SZL_RETURN_IF_ERROR(CheckUnchanged(count == 0 && HasShrunk()));
  has_run_out_ |= count == 0;
  position_ += count;
  return count;
}

Status InputFile::ReadAt(uint64_t offset, std::span<char> out) const {
  SZL_ASSIGN_OR_RETURN(const size_t count, file_.ReadAt(origin_ + offset, out));
  return CheckUnchanged(count != out.size());
}

Result<size_t> InputFile::ReadPast(uint64_t offset, std::span<char> out) const {
  SZL_ASSIGN_OR_RETURN(const size_t count, file_.ReadAt(origin_ + offset, out));
  SZL_RETURN_IF_ERROR(CheckUnchanged(false));
  return count;
}

// It follows each read, so that what was read is known to be of the file that was opened.
Status InputFile::CheckUnchanged(bool has_shrunk) const {
  if (!has_shrunk && first_bytes_.empty()) return {};
  SZL_ASSIGN_OR_RETURN(const std::string now, file_.ReadAt(0, first_bytes_.size()));
  if (!has_shrunk && now == first_bytes_) return {};
  has_changed_ = true;
  return Error("the file {} while it was being read",
               has_shrunk || now.size() < first_bytes_.size() ? "shrank" : "was rewritten");
}

void InputFile::SeekToEnd() const { file_.Seek(file_.Info().size); }

// An early end is not proof: the files of /sys claim a size that they do not have.
bool InputFile::HasShrunk() const {
  return size_ && position_ < *size_ && file_.Info().size < origin_ + *size_;
}

bool IsFresh(const FileInfo& info) {
  constexpr int64_t kQuietSeconds = 2;
  return !info.is_regular() || std::time(nullptr) - info.modified / 1'000'000'000 < kQuietSeconds;
}

Result<std::optional<uint64_t>> MeasureFile(const std::string& path) {
  SZL_ASSIGN_OR_RETURN(const FileInfo info, InfoOf(path));
  if (info.type == FileInfo::Type::kFolder) return Error("cannot read {}: it is a directory", path);
  return info.is_regular() ? std::optional(info.size) : std::nullopt;
}

}  // namespace szl
