#include "input/decoders/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <clocale>

#include "input/decoders/decoders.h"

namespace szl {
namespace {

constexpr uint64_t kTarBlockSize = 512;

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

ArchiveHandle NewArchiveHandle() {
  ArchiveHandle reader(archive_read_new(), archive_read_free);
  if (reader == nullptr) throw std::bad_alloc();
  return reader;
}

// libarchive spells a name in the character set of the thread's locale.
int ReadArchiveHeader(archive* reader, archive_entry*& entry) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t usual = uselocale(utf8);
  const int code = archive_read_next_header(reader, &entry);
  uselocale(usual);
  return code;
}

}  // namespace

Archive::Archive(std::unique_ptr<PeekableStream> source, Layout layout)
    : source_(std::move(source)), layout_(layout) {}

Archive::~Archive() { archive_read_free(reader_); }

Status Archive::Open() {
  reader_ = NewArchiveHandle().release();
  if (layout_ == Layout::kBare) {
    archive_read_support_filter_bzip2(reader_);
    archive_read_support_filter_compress(reader_);
    archive_read_support_filter_lz4(reader_);
    archive_read_support_filter_lzip(reader_);
    archive_read_support_filter_lzma(reader_);
    archive_read_support_filter_xz(reader_);
    archive_read_support_format_empty(reader_);
    archive_read_support_format_raw(reader_);
  } else {
    archive_read_support_format_tar(reader_);
    archive_read_support_format_zip_streamable(reader_);
    archive_read_set_format_option(reader_, "tar", "read_concatenated_archives", "1");
  }
  const auto read = [](archive* /*reader*/, void* self, const void** bytes) -> la_ssize_t {
    Archive& owner = *static_cast<Archive*>(self);
    const Result<std::string_view> peeked = owner.source_->Peek(1);
    owner.source_status_ = peeked.status();
    if (!peeked.ok()) return ARCHIVE_FATAL;
    owner.source_->Skip(peeked->size());
    owner.last_given_ = *peeked;
    const size_t zeros = peeked->size() - (peeked->find_last_not_of('\0') + 1);
    owner.trailing_zeros_ = zeros + (zeros == peeked->size() ? owner.trailing_zeros_ : 0);
    *bytes = peeked->data();
    return std::ssize(*peeked);
  };
  return archive_read_open(reader_, this, nullptr, read, nullptr) == ARCHIVE_OK ? Status()
                                                                                : Fault();
}

bool Archive::StartsOne(std::string_view head) {
  // Every header has a NUL after its name. libarchive would take mere zeros for an empty archive.
  const size_t nul = head.substr(0, kTarBlockSize).find('\0');
  if (nul == 0 || nul == std::string_view::npos) return false;
  const ArchiveHandle reader = NewArchiveHandle();
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip_streamable(reader.get());
  return archive_read_open_memory(reader.get(), head.data(), head.size()) == ARCHIVE_OK;
}

// Any fault is left for the reading of the members to report.
void Archive::NoteLinksOfZip(const InputFile& file) {
  if (!source_->peeked().starts_with("PK")) return;
  struct Cursor {
    const InputFile& file;
    int64_t offset = 0;
    std::array<char, 4096> buffer;
  } cursor = {file};
  const ArchiveHandle reader = NewArchiveHandle();
  archive_read_support_format_zip_seekable(reader.get());
  archive_read_set_callback_data(reader.get(), &cursor);
  archive_read_set_read_callback(
      reader.get(), [](archive*, void* data, const void** bytes) -> la_ssize_t {
        Cursor& at = *static_cast<Cursor*>(data);
        const Result<size_t> size = at.file.ReadPast(at.offset, at.buffer);
        if (!size.ok()) return ARCHIVE_FATAL;
        *bytes = at.buffer.data();
        at.offset += static_cast<int64_t>(*size);
        return static_cast<la_ssize_t>(*size);
      });
  archive_read_set_seek_callback(
      reader.get(), [](archive*, void* data, la_int64_t offset, int whence) -> la_int64_t {
        Cursor& at = *static_cast<Cursor*>(data);
        const auto end = static_cast<int64_t>(at.file.info().size);
        return at.offset = offset + (whence == SEEK_END ? end : whence == SEEK_CUR ? at.offset : 0);
      });
  if (archive_read_open1(reader.get()) != ARCHIVE_OK) return;
  for (archive_entry* entry = nullptr;;) {
    const int code = ReadArchiveHeader(reader.get(), entry);
    if (code != ARCHIVE_OK && code != ARCHIVE_WARN) return;
    const char* const name = archive_entry_pathname(entry);
    if (name != nullptr && archive_entry_filetype(entry) == AE_IFLNK) links_.insert(name);
  }
}

Result<std::optional<Archive::Member>> Archive::NextMember() {
  if (reader_ == nullptr) SZL_RETURN_IF_ERROR(Open());
  while (true) {
    archive_entry* entry = nullptr;
    const int code = ReadArchiveHeader(reader_, entry);
    const int family = archive_format(reader_) & ARCHIVE_FORMAT_BASE_MASK;
    if (code == ARCHIVE_EOF && family == ARCHIVE_FORMAT_TAR && trailing_zeros_ < kTarBlockSize)
      return Error("the archive is cut short at byte {}", source_->position());
    if (code == ARCHIVE_EOF) return std::optional<Member>();
    if (code != ARCHIVE_OK && code != ARCHIVE_WARN) return Fault();
    if (layout_ == Layout::kBare && archive_filter_count(reader_) < 2)
      return Error("the compressed data is damaged at its start");
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
      continue;
    if (archive_entry_is_encrypted(entry) != 0) return Error("the archive is encrypted; unpack it");
    const char* const name = archive_entry_pathname(entry);
    if (name == nullptr) return Error("the archive has a name that cannot be read; unpack it");
    if (links_.contains(name)) continue;
    return std::optional(Member{name, archive_entry_mtime(entry), family == ARCHIVE_FORMAT_ZIP});
  }
}

Result<size_t> Archive::Read(std::span<char> out) {
  if (reader_ == nullptr) {
    SZL_ASSIGN_OR_RETURN(const std::optional<Member> only, NextMember());
    is_empty_ = !only;
  }
  const la_ssize_t size = is_empty_ ? 0 : archive_read_data(reader_, out.data(), out.size());
  if (size < 0) return Fault();
  if (size == 0 && layout_ == Layout::kBare) SZL_RETURN_IF_ERROR(CheckNothingFollows());
  return static_cast<size_t>(size);
}

// libarchive silently stops at trailing bytes that start no new stream. Only zero padding is
// allowed there.
Status Archive::CheckNothingFollows() {
  if (std::exchange(has_ended_, true)) return {};
  const auto used = static_cast<uint64_t>(archive_filter_bytes(reader_, -1));
  const size_t unused = std::min<uint64_t>(source_->position() - used, last_given_.size());
  std::string_view rest = last_given_.substr(last_given_.size() - unused);
  while (rest.find_first_not_of('\0') == std::string_view::npos) {
    SZL_ASSIGN_OR_RETURN(rest, source_->Peek(1));
    if (rest.empty()) return {};
    source_->Skip(rest.size());
  }
  return Error("other data follows the compressed data, at byte {}", used);
}

Status Archive::Fault() const {
  SZL_RETURN_IF_ERROR(source_status_);
  const char* const cause = archive_error_string(reader_);
  return Error("the {} is damaged or cut short before byte {}: {}",
               layout_ == Layout::kBare ? "compressed data" : "archive", source_->position(),
               cause == nullptr ? "it cannot be decoded" : cause);
}

std::unique_ptr<Stream> DecodeWithLibarchive(std::unique_ptr<PeekableStream> source) {
  return std::make_unique<Archive>(std::move(source), Archive::Layout::kBare);
}

}  // namespace szl
