#include "input/logs/log_file.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace szl {
namespace {

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;
constexpr size_t kPieceSize = size_t{64} << 10;
constexpr size_t kMarksOfQuickCheck = 14;

uint64_t TailStart(const Bookmark& bookmark) {
  return bookmark.offset() - std::min<uint64_t>(bookmark.offset(), ReadPosition::kTailSize);
}

}  // namespace

bool IsIndivisible(const InputOptions& options) {
  return options.format->columnar || options.format->is_whole_file;
}

bool IsFresh(const FileInfo& info, int64_t now) {
  return std::abs(now - info.modified) < 2 * kNanosecondsPerSecond;
}

// A buffered writer flushes whole pages, and so may pause in the middle of a line. If the size is a
// multiple of a page, wait a day instead of a minute.
bool IsSettled(const FileInfo& info, int64_t now) {
  const int64_t seconds = info.size % 4096 == 0 ? 24 * 60 * 60 : 60;
  return now - info.modified > seconds * kNanosecondsPerSecond;
}

Result<bool> ChecksumCursor::AdvanceTo(uint64_t size) {
  while (checksum_.size < size) {
    if (ahead_.empty()) {
      // Most files are told apart by their first bytes.
      const size_t step = std::clamp<uint64_t>(checksum_.size, 4096, kPieceSize);
      SZL_ASSIGN_OR_RETURN(ahead_, log_.Peek(checksum_.size, step));
      if (ahead_.empty()) return false;
    }
    const std::string_view piece = ahead_.substr(0, size - checksum_.size);
    checksum_.Add(piece);
    ahead_.remove_prefix(piece.size());
  }
  return true;
}

Result<std::optional<LogFile>> LogFile::Open(const std::string& name, FileIdentity identity,
                                             const InputOptions& options) {
  const Source& source = SourceOf(name, options);
  Result<std::shared_ptr<StoredFile>> stored = source.Open(name);
  if (!stored.ok()) {
    const Result<FileInfo> info = source.Stat(name);
    if (!info.ok() || info->identity != identity) return std::optional<LogFile>();
    // A file that has been made since may have been given the same inode.
    SZL_ASSIGN_OR_RETURN(stored, source.Open(name));
  }
  LogFile file(name, *std::move(stored), options);
  return file.info().identity == identity ? std::optional(std::move(file)) : std::nullopt;
}

LogFile::LogFile(std::string name, std::shared_ptr<StoredFile> file, const InputOptions& options)
    : name_(std::move(name)), file_(std::move(file)), info_(file_->Info()), options_(&options) {}

Bookmark LogFile::Content::Reached(const Bookmark& start) const {
  const ReadPosition* const position = reader->position();
  if (position == nullptr || position->offset == start.offset()) return start;
  Bookmark bookmark = Bookmark::At(*position);
  bookmark.is_inside_line = log->has_ended_inside_line();
  return bookmark;
}

Result<LogFile::Content> LogFile::OpenContent(std::optional<Growth> growth) const {
  Content content;
  if (options_->format->columnar) {
    auto as_bytes = std::make_shared<InputOptions>();
    as_bytes->format = FindFormat("file");
    content.options = std::move(as_bytes);
  }
  content.reader =
      std::make_shared<FileReader>(name_, content.options ? *content.options : *options_);
  if (!growth) growth = IsFresh(info_, Now()) ? Growth::kActive : Growth::kPaused;
  SZL_ASSIGN_OR_RETURN(content.log, content.reader->OpenLog(file_, *growth));
  return content;
}

Result<std::optional<LogFile::Content>> LogFile::OpenAt(const Bookmark& start, Growth growth,
                                                        std::optional<uint64_t> end) const {
  SZL_ASSIGN_OR_RETURN(Content content, OpenContent(growth));
  LogReader& log = *content.log;
  if (start.offset() == 0) {
    SZL_RETURN_IF_ERROR(log.Select({}, {}, end));
    return std::optional(std::move(content));
  }

  // A compressed log can only be peeked at in order.
  ReadPosition position = {.offset = start.offset(),
                           .records = start.records,
                           .line = start.line,
                           .framer_state = start.framer_state,
                           .directives = start.directives,
                           .digest = start.digest};
  std::vector<std::string> directives(start.directives.size());
  std::vector<std::tuple<uint64_t, uint64_t, std::string*>> wanted = {
      {0, std::min<uint64_t>(start.offset(), ReadPosition::kHeadSize), &position.head},
      {TailStart(start), start.offset() - TailStart(start), &position.tail}};
  for (size_t i = 0; i < directives.size(); ++i)
    wanted.emplace_back(start.directives[i].offset, start.directives[i].size, &directives[i]);
  std::ranges::sort(wanted);
  for (const auto& [offset, size, text] : wanted) {
    SZL_ASSIGN_OR_RETURN(*text, log.Peek(offset, size));
    if (text->size() != size) return std::optional<Content>();
  }
  if (Checksum::Of(position.tail).crc != start.tail_crc) return std::optional<Content>();
  SZL_RETURN_IF_ERROR(log.Select(std::move(position), directives, end));
  return std::optional(std::move(content));
}

Result<Bookmark> LogFile::Skip(const Bookmark& start, std::optional<uint64_t> end) const {
  if (IsIndivisible(*options_)) return SkipBytes();
  return Skip(start, Growth::kPaused, end);
}

Result<Bookmark> LogFile::Skip(const Bookmark& start, Growth growth,
                               std::optional<uint64_t> end) const {
  SZL_ASSIGN_OR_RETURN(const std::optional<Content> content, OpenAt(start, growth, end));
  if (!content) return start;
  Block block;
  for (uint64_t sequence = 0; !block.is_last; ++sequence) {
    Chunk chunk = {.sequence = sequence, .text = std::move(block.text)};
    content->reader->Read(chunk);
    content->reader->Assemble(chunk, block);
    SZL_RETURN_IF_ERROR(block.error);
  }
  const LogReader& log = *content->log;
  const bool has_last_line = !end && log.has_unfinished_record() && !log.was_cut_short() &&
                             growth != Growth::kEnded && IsSettled(info_, Now());
  return has_last_line ? Skip(content->Reached(start), Growth::kEnded, end)
                       : content->Reached(start);
}

Status LogFile::ForEachPiece(const std::function<void(std::string_view)>& visit) const {
  SZL_ASSIGN_OR_RETURN(const Content content, OpenContent());
  for (uint64_t offset = 0;;) {
    SZL_ASSIGN_OR_RETURN(std::string_view piece, content.log->Peek(offset, kPieceSize));
    if (piece.empty()) return {};
    if (const size_t last = piece.rfind('\n'); last != std::string_view::npos)
      piece = piece.substr(0, last + 1);
    visit(piece);
    offset += piece.size();
  }
}

Result<Bookmark> LogFile::SkipBytes() const {
  ReadPosition position = {.digest = Digest()};
  SZL_RETURN_IF_ERROR(ForEachPiece([&](std::string_view piece) { position.Pass(piece); }));
  return Bookmark::At(position);
}

Result<bool> LogFile::HasNoContentYet() const {
  SZL_ASSIGN_OR_RETURN(const Content content, OpenContent());
  SZL_ASSIGN_OR_RETURN(const std::string_view first, content.log->Peek(0, 1));
  return first.empty() && content.log->has_peeked_past_end();
}

Result<bool> LogFile::StartsWith(const Checksum& start) const {
  SZL_ASSIGN_OR_RETURN(const Content content, OpenContent());
  ChecksumCursor cursor(*content.log);
  SZL_RETURN_IF_ERROR(cursor.AdvanceTo(start.size).status());
  return cursor.checksum() == start;
}

Result<bool> LogFile::SeemsToStartWith(const Bookmark& counted) const {
  const Digest& digest = counted.digest;
  if (digest.marks.size() <= kMarksOfQuickCheck) return StartsWith(digest.whole);
  constexpr size_t kMark = kMarksOfQuickCheck - 1;
  SZL_ASSIGN_OR_RETURN(const bool starts_alike,
                       StartsWith({Digest::MarkSize(kMark), digest.marks[kMark]}));
  if (!starts_alike) return false;
  SZL_ASSIGN_OR_RETURN(const Content content, OpenContent());
  SZL_ASSIGN_OR_RETURN(const std::string_view tail,
                       content.log->Peek(TailStart(counted), ReadPosition::kTailSize));
  return Checksum::Of(tail) == Checksum{ReadPosition::kTailSize, counted.tail_crc};
}

Result<bool> LogFile::IsStartOf(const LogFile& other) const {
  SZL_ASSIGN_OR_RETURN(const Content mine, OpenContent());
  SZL_ASSIGN_OR_RETURN(const Content theirs, other.OpenContent());
  for (uint64_t offset = 0;;) {
    SZL_ASSIGN_OR_RETURN(const std::string_view piece, mine.log->Peek(offset, kPieceSize));
    if (piece.empty()) return true;
    SZL_ASSIGN_OR_RETURN(const std::string_view same, theirs.log->Peek(offset, piece.size()));
    if (piece != same) return false;
    offset += piece.size();
  }
}

Result<SharedLines> LogFile::FindLines(const Digest& digest) const {
  SharedLines shared;
  const std::vector<uint64_t>& spaced = digest.spaced_lines;
  std::vector<bool> is_found(spaced.size());
  uint64_t offset = 0;
  SZL_RETURN_IF_ERROR(ForEachPiece([&](std::string_view piece) {
    while (!piece.empty()) {
      const std::string_view line = piece.substr(0, piece.find('\n'));
      const size_t size = std::min(line.size() + 1, piece.size());
      const uint64_t hash = HashOfLine(line);
      for (size_t i = 0; i < spaced.size(); ++i) is_found[i] = is_found[i] || spaced[i] == hash;
      shared.has_first |= offset == 0 && !spaced.empty() && is_found[0];
      offset += size;
      piece.remove_prefix(size);
      if (hash == digest.last_lines[1] && (!shared.has_last || offset <= digest.whole.size)) {
        shared.has_last = true;
        shared.end = offset;
      }
      shared.suggests_edit |= std::ranges::count(digest.last_lines, hash) != 0;
    }
  }));
  shared.suggests_edit |= !std::is_sorted(is_found.begin(), is_found.end(), std::greater());
  return shared;
}

}  // namespace szl
