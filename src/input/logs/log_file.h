#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "input/file_reader.h"
#include "input/logs/ledger.h"

namespace szl {

// A file of fewer bytes may be the header of a compressed one, which says nothing of its content.
inline constexpr uint64_t kSizeOfBareHeader = 21;

// Whether a file has no place to resume from, so that it is counted all at once or not at all.
bool IsIndivisible(const InputOptions& options);

// Whether the file has been written to in the last two seconds.
bool IsFresh(const FileInfo& info, int64_t now);
// Whether it has been left alone for so long that a last line with no end is taken to be whole.
bool IsSettled(const FileInfo& info, int64_t now);

// Which of a Digest's lines a file has.
struct SharedLines {
  bool has_first = false;
  bool has_last = false;
  // Whether it shares more lines than a common start, such as a banner, would explain.
  bool suggests_edit = false;
  std::optional<uint64_t> end;  // Of the last counted line that it has.
};

// An open file, and the ways to compare its content with what a ledger has. The content is the
// bytes after decompression and any header.
class LogFile {
 public:
  struct Content {
    // After the last block of a reading that began at `start`.
    Bookmark Reached(const Bookmark& start) const;

    std::shared_ptr<const InputOptions> options;  // For `reader`, if it has its own.
    std::shared_ptr<FileReader> reader;
    LogReader* log = nullptr;  // A part of `reader`.
  };

  // Nothing if `name` has ceased to be the file with this identity. `options` must outlive it.
  static Result<std::optional<LogFile>> Open(const std::string& name, FileIdentity identity,
                                             const InputOptions& options);
  LogFile(std::string name, std::shared_ptr<StoredFile> file, const InputOptions& options);

  const std::string& name() const { return name_; }
  const std::shared_ptr<StoredFile>& stored() const { return file_; }
  // As it was when this was made.
  const FileInfo& info() const { return info_; }

  // A file of columns is opened as plain bytes.
  Result<Content> OpenContent(std::optional<Growth> growth = {}) const;

  // Opens the records from `start` up to `end`. Nothing if the bytes just before `start` have
  // changed.
  Result<std::optional<Content>> OpenAt(const Bookmark& start, Growth growth,
                                        std::optional<uint64_t> end = {}) const;

  // Passes over records without counting them.
  Result<Bookmark> Skip(const Bookmark& start, std::optional<uint64_t> end) const;
  // The bookmark after all the bytes. Records cannot be read on from it.
  Result<Bookmark> SkipBytes() const;

  // Whether the file is cut short before its content begins.
  Result<bool> HasNoContentYet() const;
  // Whether the content starts with all the bytes that have this checksum.
  Result<bool> StartsWith(const Checksum& start) const;
  // The same, judged by the first 256 KiB and the last bytes of those that have been counted.
  Result<bool> SeemsToStartWith(const Bookmark& counted) const;
  // Whether all of the content is the start of that of `other`.
  Result<bool> IsStartOf(const LogFile& other) const;

  Result<SharedLines> FindLines(const Digest& digest) const;

 private:
  int64_t Now() const { return SourceOf(name_, *options_).Now(); }
  Result<Bookmark> Skip(const Bookmark& start, Growth growth, std::optional<uint64_t> end) const;
  // Calls `visit` with all the content, in pieces that end with a line wherever they can.
  Status ForEachPiece(const std::function<void(std::string_view)>& visit) const;

  std::string name_;
  std::shared_ptr<StoredFile> file_;
  FileInfo info_;
  const InputOptions* options_;
};

// Computes the checksums of successively longer prefixes of a log's content.
class ChecksumCursor {
 public:
  // `log` must outlive this, and nothing else may peek at it meanwhile.
  explicit ChecksumCursor(LogReader& log) : log_(log) {}

  // Returns false, and stops at the end, if the content is shorter than `size`.
  Result<bool> AdvanceTo(uint64_t size);
  const Checksum& checksum() const { return checksum_; }

 private:
  LogReader& log_;
  std::string_view ahead_;
  Checksum checksum_;
};

}  // namespace szl
