#include "input/sources/input_file.h"

#include <algorithm>
#include <array>
#include <utility>

#include "input/sources/local_source.h"

namespace szl {
namespace {

constexpr size_t kWatchedBytes = 256;

}  // namespace

InputFile::InputFile(std::shared_ptr<StoredFile> file, const Interrupt& interrupt,
                     std::string_view unread)
    : file_(std::move(file)), interrupt_(interrupt), info_(file_->Info()), unread_(unread) {
  // The files of /proc and /sys claim no size or one page, and change as they please.
  if (!info_.is_regular() || info_.size == 4096 || !file_->can_change()) return;
  first_bytes_.resize(std::min<uint64_t>(info_.size, kWatchedBytes));
  const Result<size_t> count = file_->ReadAt(0, first_bytes_);
  first_bytes_.resize(count.ok() ? *count : 0);
}

InputFile::InputFile(File file, const Interrupt& interrupt, std::string_view unread)
    : InputFile(AsStoredFile(std::move(file)), interrupt, unread) {}

Result<size_t> InputFile::Read(std::span<char> out) {
  if (const size_t count = unread_.copy(out.data(), out.size()); count != 0) {
    unread_.remove_prefix(count);
    position_ += count;
    return count;
  }
  SZL_ASSIGN_OR_RETURN(const size_t count, info_.is_regular() ? file_->ReadAt(position_, out)
                                                              : file_->ReadSome(out, interrupt_));
  SZL_RETURN_IF_ERROR(CheckUnchanged(count == 0 && HasShrunk()));
  has_run_out_ |= count == 0;
  position_ += count;
  return count;
}

Status InputFile::ReadAt(uint64_t offset, std::span<char> out) const {
  SZL_ASSIGN_OR_RETURN(const size_t count, file_->ReadAt(offset, out));
  return CheckUnchanged(count != out.size());
}

Result<size_t> InputFile::ReadPast(uint64_t offset, std::span<char> out) const {
  SZL_ASSIGN_OR_RETURN(const size_t count, file_->ReadAt(offset, out));
  SZL_RETURN_IF_ERROR(CheckUnchanged(false));
  return count;
}

// Called after each read, to confirm that the file was not truncated or rewritten meanwhile.
Status InputFile::CheckUnchanged(bool has_shrunk) const {
  if (!has_shrunk && first_bytes_.empty()) return {};
  std::array<char, kWatchedBytes> now{};
  SZL_ASSIGN_OR_RETURN(const size_t count,
                       file_->ReadAt(0, std::span(now).first(first_bytes_.size())));
  if (!has_shrunk && std::string_view(now.data(), count) == first_bytes_) return {};
  has_changed_ = true;
  return Error("the file {} while it was being read",
               has_shrunk || count < first_bytes_.size() ? "shrank" : "was rewritten");
}

// An early end is not proof: the files of /sys claim a size that they do not have.
bool InputFile::HasShrunk() const {
  return info_.is_regular() && position_ < info_.size && file_->Info().size < info_.size;
}

}  // namespace szl
