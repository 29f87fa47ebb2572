#include "input/log_tracker.h"

#include <algorithm>
#include <bit>
#include <ctime>

#include "input/folders.h"

namespace szl {
namespace {

constexpr size_t kMostFilesPerRound = 64;
constexpr size_t kMostFilesKeptOpen = 64;

// A program may write to its log for a while after that has been renamed.
constexpr std::chrono::minutes kRenamedPatience(5);

bool IsFresh(const FileInfo& info) {
  constexpr int64_t kQuietSeconds = 2;
  return std::time(nullptr) - info.modified / 1'000'000'000 < kQuietSeconds;
}

// The ends of a compressed or columnar file hold checksums or statistics of all of it.
Result<uint64_t> HashOfStoredFile(const StoredFile& file, uint64_t size,
                                  const InputOptions& options) {
  const uint64_t end =
      std::min<uint64_t>(size, options.format->is_whole_file ? options.max_record_size : 4096);
  const uint64_t rest = std::min(end, size - end);
  std::string ends(end + rest, '\0');
  SZL_RETURN_IF_ERROR(file.ReadAt(0, std::span(ends).first(end)).status());
  SZL_RETURN_IF_ERROR(file.ReadAt(size - rest, std::span(ends).last(rest)).status());
  return HashOfSample(ends + std::to_string(size));
}

enum class ResumeMatch : uint8_t { kSame, kEarlierCopy, kOther };

Result<ResumeMatch> ResumeAt(LogReader& log, ReadPosition position) {
  for (const ReadPosition::Sample& sample : position.AllSamples()) {
    SZL_ASSIGN_OR_RETURN(const std::string_view bytes,
                         log.Peek(sample.end - sample.size, sample.size));
    if (bytes.size() < sample.size) return ResumeMatch::kEarlierCopy;
    if (HashOfSample(bytes) != sample.hash) return ResumeMatch::kOther;
  }
  auto source = std::make_shared<InputSource>(*log.first_source());
  source->delimiter = position.source->delimiter;
  source->columns = position.source->columns;
  source->column_types = position.source->column_types;
  position.source = std::move(source);
  SZL_RETURN_IF_ERROR(log.Select(std::move(position), std::nullopt));
  return ResumeMatch::kSame;
}

}  // namespace

LogTracker::LogTracker(std::vector<std::string> paths, std::vector<std::string> ignored,
                       Ledger ledger, const InputOptions& options)
    : paths_(std::move(paths)),
      ignored_(std::move(ignored)),
      options_(options),
      ledger_(std::move(ledger)) {}

// Files come and go while this runs, so one that is missing is no error.
Status LogTracker::Survey() {
  SZL_ASSIGN_OR_RETURN(const std::vector<std::string> files,
                       ExpandFolders(paths_, options_, /*may_be_empty=*/true));
  const Clock::time_point now = Clock::now();
  const auto update = [&](Watched& watched, const FileInfo& info) {
    const bool has_changed =
        info.size != watched.info.size || info.modified != watched.info.modified;
    watched.needs_reading |= has_changed;
    watched.info = info;
    return has_changed;
  };
  for (const std::string& path : files) {
    const Result<FileInfo> info = SourceOf(path, options_).Stat(path);
    if (!info.ok() || !info->is_regular()) continue;
    if (!watched_.contains(info->identity) && std::ranges::count(ignored_, RealPath(path)) != 0)
      continue;
    Watched& watched = watched_[info->identity];
    watched.path = path;
    watched.last_seen = now;
    update(watched, *info);
  }
  for (auto& [identity, watched] : watched_) {
    if (watched.last_seen != now && watched.file && update(watched, watched.file->Info()))
      watched.last_seen = now;
  }
  std::erase_if(watched_, [&](const auto& entry) {
    const Watched& watched = entry.second;
    return watched.last_seen != now &&
           (!watched.file || now - watched.last_seen > kRenamedPatience);
  });
  return {};
}

Result<std::vector<std::shared_ptr<FileReader>>> LogTracker::Plan() {
  // To look at all files again for each round would take time in the square of their number.
  if (!was_round_full_) SZL_RETURN_IF_ERROR(Survey());
  std::vector<std::pair<const FileIdentity, Watched>*> due;
  for (auto& entry : watched_) {
    if (entry.second.needs_reading) due.push_back(&entry);
  }
  // The oldest first, which is the order in which rotated logs were written.
  std::ranges::sort(due, {}, [](const auto* entry) {
    return std::tie(entry->second.info.modified, entry->second.path);
  });

  round_.clear();
  has_backlog_ = false;
  for (auto* entry : due) {
    has_backlog_ |= round_.size() == kMostFilesPerRound;
    if (round_.size() < kMostFilesPerRound)
      SZL_RETURN_IF_ERROR(PlanFile(entry->first, entry->second));
  }
  was_round_full_ = has_backlog_ && round_.size() == kMostFilesPerRound;
  std::vector<std::shared_ptr<FileReader>> readers;
  readers.reserve(round_.size());
  for (const Reading& reading : round_) readers.push_back(reading.reader);
  return readers;
}

Status LogTracker::Open(Reading& reading, const Watched& watched) const {
  reading.reader = std::make_shared<FileReader>(watched.path, options_);
  const bool is_indivisible = options_.format->columnar || options_.format->is_whole_file;
  if (is_indivisible) reading.reader->set_unstoppable();
  if (options_.format->columnar) {
    reading.reader->Open(watched.file);
    return {};
  }
  const Growth quiet = is_indivisible ? Growth::kEnded : Growth::kPaused;
  reading.growth = IsFresh(watched.info) ? Growth::kActive : quiet;
  SZL_ASSIGN_OR_RETURN(reading.text, reading.reader->OpenLog(watched.file, reading.growth));
  if (is_indivisible) return {};
  SZL_ASSIGN_OR_RETURN(reading.head, reading.text->Peek(0, ReadPosition::kHeadSize));
  return {};
}

Status LogTracker::KeepOpen(Watched& watched, std::shared_ptr<StoredFile> file) {
  watched.file = std::move(file);
  if (paths_.size() <= kMostFilesKeptOpen && std::ranges::count(paths_, watched.path) != 0)
    return {};
  std::erase(kept_open_, watched.info.identity);
  kept_open_.push_back(watched.info.identity);
  if (kept_open_.size() > kMostFilesKeptOpen) {
    if (const auto oldest = watched_.find(kept_open_.front()); oldest != watched_.end())
      oldest->second.file.reset();
    kept_open_.pop_front();
  }
  return {};
}

void LogTracker::NoteCopy(const std::string& path, const std::string& original) {
  notices_.Raise("copies",
                 fmt::format("{} starts with the same bytes as {}, so they were taken "
                             "for copies of one log, and what they share was counted once",
                             path, original));
}

// Leaves the reader after what has been counted of its log. Returns false if it is not to be read.
Result<bool> LogTracker::FindInLedger(Reading& reading, Watched& watched) {
  using enum ResumeMatch;
  const std::string head = reading.head;
  std::optional<size_t> longer;
  bool was_edited = false;
  for (const size_t log : ledger_.Candidates(reading.head)) {
    SZL_ASSIGN_OR_RETURN(const auto match, ResumeAt(*reading.text, ledger_.logs[log]));
    if (match == kSame) {
      reading.log = log;
      return true;
    }
    if (match == kEarlierCopy) longer = log;
    was_edited |= match == kOther && ledger_.logs[log].source->name == watched.path;
    SZL_RETURN_IF_ERROR(Open(reading, watched));
    if (reading.head != head) {
      watched.needs_reading = has_backlog_ = true;
      return false;
    }
  }
  // A log is often beside the start of its compressed copy for a moment.
  if (longer && !(reading.is_decoded() && IsFresh(watched.info))) {
    NoteCopy(watched.path, ledger_.logs[*longer].source->name + " did");
    if (reading.is_decoded()) ledger_.exhausted.insert(reading.hash);
  }
  if (!longer && was_edited) {
    notices_.Raise("edited",
                   watched.path +
                       " starts as it did but differs further on, so it was counted as a "
                       "new log; if it was edited and not rotated, its lines count twice");
  }
  return !longer;
}

Status LogTracker::PlanFile(FileIdentity identity, Watched& watched) {
  std::shared_ptr<StoredFile> file = watched.file;
  if (const Source& source = SourceOf(watched.path, options_); !file) {
    Result<std::shared_ptr<StoredFile>> opened = source.Open(watched.path);
    if (opened.ok()) file = *std::move(opened);
    const Result<FileInfo> now = source.Stat(watched.path);
    if (!file && now.ok() && now->identity == identity) return opened.status();
  }
  // Since the survey the file may have been renamed, and another given its name.
  if (!file || file->Info().identity != identity) {
    has_backlog_ = true;
    return {};
  }
  Reading reading = {.identity = identity};
  SZL_ASSIGN_OR_RETURN(reading.hash, HashOfStoredFile(*file, watched.info.size, options_));
  watched.needs_reading = false;
  const std::string twin = std::exchange(watched.twin, {});
  watched.is_closed = ledger_.exhausted.contains(reading.hash);
  if (watched.is_closed && !twin.empty()) NoteCopy(watched.path, twin);
  if (watched.is_closed) return {};
  SZL_RETURN_IF_ERROR(KeepOpen(watched, file));
  if (watched.info.size == 0) return {};

  SZL_RETURN_IF_ERROR(Open(reading, watched));
  // The footer of a file of columns is written last.
  if (!reading.text && !reading.reader->failure().ok() && IsFresh(watched.info)) {
    watched.needs_reading = watched.is_unfinished = true;
    return {};
  }
  const auto is_same_log = [&](const Reading& other) {
    if (other.head.empty() || reading.head.empty()) return other.hash == reading.hash;
    return other.head.starts_with(reading.head) || reading.head.starts_with(other.head);
  };
  if (const auto other = std::ranges::find_if(round_, is_same_log); other != round_.end()) {
    watched.twin = other->reader->path();
    watched.needs_reading = has_backlog_ = true;
    return {};
  }

  // A file with no first bytes cannot be identified. Skip it, unless its failure must be reported.
  if (reading.head.empty() && reading.text && !options_.format->is_whole_file) return {};
  if (!reading.head.empty()) {
    SZL_ASSIGN_OR_RETURN(const bool is_due, FindInLedger(reading, watched));
    if (!is_due) return {};
  }
  if (reading.log && !reading.is_decoded()) {
    // A log that has been compressed does not come back.
    const std::string& last_name = ledger_.logs[*reading.log].source->name;
    const bool was_closed = std::ranges::any_of(watched_, [&](const auto& other) {
      return other.second.is_closed && other.second.path == last_name;
    });
    if (was_closed || !twin.empty()) NoteCopy(watched.path, was_closed ? last_name : twin);
  }

  // A file has no more records than bytes.
  const uint64_t counted = reading.log ? ledger_.logs[*reading.log].records : 0;
  reading.reader->set_position_base(next_position_ - counted);
  next_position_ += uint64_t{1} << (reading.is_decoded() ? 40 : std::bit_width(watched.info.size));
  round_.push_back(std::move(reading));
  return {};
}

void LogTracker::CommitRound() {
  for (const Reading& reading : std::exchange(round_, {})) {
    const FileReader& reader = *reading.reader;
    if (const ReadPosition* position = reader.position();
        position != nullptr && position->offset > 0) {
      (reading.log ? ledger_.logs[*reading.log] : ledger_.logs.emplace_back()) = *position;
    }
    Watched& watched = watched_[reading.identity];
    const bool is_whole = options_.format->is_whole_file;
    const bool is_active = reading.growth == Growth::kActive;
    const bool was_cut_short =
        reading.text && (reading.text->was_cut_short() || (is_whole && is_active));
    const bool has_rest = reading.text && reading.text->has_unfinished_record();
    watched.is_unfinished = was_cut_short && (reading.is_decoded() || is_whole);
    watched.ends_inside_record = has_rest && !is_active;
    if (was_cut_short || (has_rest && is_active)) {
      watched.needs_reading |= !watched.is_unfinished || !reading.is_decoded();
    } else if (reading.is_decoded() || is_whole) {
      ledger_.exhausted.insert(reading.hash);
      watched.is_closed = true;
    }
  }
}

Notices LogTracker::LikelyMistakes(bool has_read_all) const {
  Notices notices = notices_;
  for (const auto& [identity, watched] : watched_) {
    if (has_read_all && watched.is_unfinished) {
      notices.Raise(
          "unfinished " + watched.path,
          watched.path + " seems to be still being written; the rest is read when it is there");
    }
    if (has_read_all && watched.ends_inside_record) {
      notices.Raise("unended",
                    "the last record of " + watched.path +
                        " has no end, such as a line end, and is not counted until it has");
    }
  }
  return notices;
}

}  // namespace szl
