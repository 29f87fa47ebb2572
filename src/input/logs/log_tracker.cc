#include "input/logs/log_tracker.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/url.h"
#include "base/warnings.h"
#include "input/logs/reconciler.h"
#include "input/logs/rotation_names.h"

namespace szl {
namespace {

constexpr size_t kMostFilesPerRound = 64;
constexpr uint64_t kMostFetchedBytesPerRound = uint64_t{32} << 20;
constexpr size_t kMostFilesKeptOpen = 64;

// A program may write to its log for a while after that has been moved away. In nanoseconds.
constexpr int64_t kPatienceWithMovedLog = int64_t{5} * 60 * 1'000'000'000;

auto LastWritten(const Log* log) { return std::tie(log->file.modified, log->path); }

std::vector<std::string> PathsWhere(std::vector<std::string> paths, bool are_urls) {
  std::erase_if(paths, [&](const std::string& path) { return IsUrl(path) != are_urls; });
  return paths;
}

}  // namespace

LogTracker::LogTracker(TrackingOptions tracking, Ledger ledger, const InputOptions& options)
    : tracking_(std::move(tracking)),
      options_(options),
      ledger_(std::move(ledger)),
      surveyor_(PathsWhere(tracking_.paths, /*are_urls=*/false), tracking_.ignored, options),
      object_surveyor_(PathsWhere(tracking_.paths, /*are_urls=*/true), tracking_.ignored, options),
      doubts_(options.assumption) {}

Result<std::vector<std::shared_ptr<FileReader>>> LogTracker::Plan() {
  if (due_.empty()) SZL_RETURN_IF_ERROR(Look());
  round_.clear();
  // An open object holds what has been fetched of it.
  uint64_t fetched_bytes = 0;
  while (!due_.empty() && round_.size() < kMostFilesPerRound &&
         fetched_bytes < kMostFetchedBytesPerRound) {
    Log& log = *due_.front();
    if (IsUrl(log.path)) fetched_bytes += std::min(log.file.size, kMostFetchedBytesPerRound / 8);
    due_.pop_front();
    if (const Status planned = PlanLog(log); !planned.ok()) {
      if (!HasObjectChanged(log.name, log.file, options_)) return planned;
      log.is_in_view = false;  // Until the next listing.
      doubts_.Postpone(log.name);
    }
  }
  std::vector<std::shared_ptr<FileReader>> readers;
  readers.reserve(round_.size());
  for (const Reading& reading : round_) readers.push_back(reading.content.reader);
  return readers;
}

Status LogTracker::Look() {
  const int64_t now = Now();
  doubts_.BeginLook(now);
  SZL_ASSIGN_OR_RETURN(const std::vector<SurveyedFile> files, surveyor_.Survey(ledger_));
  SZL_ASSIGN_OR_RETURN(const auto rotating, FindRotating(files));
  const bool passes_over = !std::exchange(has_looked_, true) && tracking_.starts_at_end;
  if (passes_over) {
    for (const SurveyedFile& file : files) {
      if (file.info.size != 0) history_.insert(file.info.identity);
    }
  }
  SZL_RETURN_IF_ERROR(Reconciler(ledger_, doubts_, options_, now).Run(files, rotating));
  if (!doubts_.is_waiting()) ledger_.Prune();

  for (Log& log : ledger_.logs) {
    SZL_RETURN_IF_ERROR(WatchOpenFile(log));
    if (IsDue(log)) due_.push_back(&log);
  }
  // The oldest first, which is the order in which rotated logs were written.
  std::ranges::sort(due_, {}, LastWritten);
  if (tracking_.follows) ChooseFilesToKeepOpen();
  return LookAtObjects(passes_over);
}

Status LogTracker::LookAtObjects(bool passes_over) {
  SZL_RETURN_IF_ERROR(object_surveyor_.Update(ledger_, doubts_));
  std::vector<std::string> names;
  for (Log& log : ledger_.objects) {
    if (passes_over) {
      log.has_rest = false;
      log.is_passed_over = true;
    }
    if (!IsDue(log)) continue;
    due_.push_back(&log);
    names.push_back(log.name);
  }
  options_.buckets->Expect(names, NeedOf(options_));
  return {};
}

void LogTracker::ChooseFilesToKeepOpen() {
  std::vector<Log*> logs;
  for (Log& log : ledger_.logs) {
    if (!IsAlwaysOpen(log) && (log.kept_open || IsDue(log))) logs.push_back(&log);
  }
  std::ranges::sort(logs, std::greater(), LastWritten);
  for (size_t i = 0; i < logs.size(); ++i) {
    logs[i]->is_worth_keeping_open = i < kMostFilesKeptOpen;
    if (!logs[i]->is_worth_keeping_open) logs[i]->kept_open = nullptr;
  }
}

// A listing is not atomic: during a rotation it may have a log's copy and miss the log. So if any
// file is brand new, the files are listed again. Gives the unrotated paths of those that differ.
Result<absl::flat_hash_set<std::string>> LogTracker::FindRotating(
    const std::vector<SurveyedFile>& files) {
  absl::flat_hash_set<std::pair<FileIdentity, int64_t>> recent;
  const int64_t now = Now();
  for (const SurveyedFile& file : files) {
    if (IsFresh({.modified = file.info.changed}, now))
      recent.emplace(file.info.identity, file.info.created);
  }
  for (const Log& log : ledger_.logs) {
    if (log.counted.offset() != 0 && !log.is_copy())
      recent.erase({log.file.identity, log.file.created});
  }
  absl::flat_hash_set<std::string> rotating;
  if (recent.empty()) return rotating;

  SZL_ASSIGN_OR_RETURN(const std::vector<SurveyedFile> again, surveyor_.Survey(ledger_));
  absl::flat_hash_set<std::tuple<std::string_view, FileIdentity, int64_t>> differing;
  for (const auto* survey : {&files, &again}) {
    for (const SurveyedFile& file : *survey) {
      const auto [at, is_new] =
          differing.insert({file.path, file.info.identity, file.info.created});
      if (!is_new) differing.erase(at);
    }
  }
  for (const auto& file : differing) rotating.emplace(UnrotatedPath(std::get<0>(file)));
  return rotating;
}

bool LogTracker::IsAlwaysOpen(const Log& log) const {
  return log.is_named && tracking_.paths.size() <= kMostFilesKeptOpen;
}

// Only through an open file can a log be finished once it has been deleted, or moved out of sight.
Status LogTracker::WatchOpenFile(Log& log) const {
  if (tracking_.follows && log.is_in_view && !log.kept_open && IsAlwaysOpen(log)) {
    SZL_ASSIGN_OR_RETURN(const std::optional<LogFile> file, Open(log));
    if (file) log.kept_open = file->stored();
  }
  if (!log.kept_open || log.is_present()) return {};
  const FileInfo now = log.kept_open->Info();
  if (now.size > log.file.size) log.Update(now);
  if (Now() - std::max(log.left_at, now.modified) > kPatienceWithMovedLog) log.kept_open = nullptr;
  return {};
}

Result<std::optional<LogFile>> LogTracker::Open(const Log& log) const {
  if (log.kept_open) return std::optional(LogFile(log.name, log.kept_open, options_));
  SZL_ASSIGN_OR_RETURN(auto file, LogFile::Open(log.name, log.file.identity, options_));
  return file && file->info().created == log.file.created ? std::move(file) : std::nullopt;
}

// A log counts as ended only after a reading as kPaused has left some bytes over, and the file has
// then settled.
Growth LogTracker::GrowthOf(const Log& log, const FileInfo& file) const {
  if (IsUrl(log.path)) return Growth::kEnded;  // An object appears only once it is whole.
  const int64_t now = Now();
  if (IsFresh(file, now)) return Growth::kActive;
  const bool has_ended = log.last_reading >= Growth::kPaused && IsSettled(file, now) &&
                         !(tracking_.follows && log.is_compressed);
  return has_ended ? Growth::kEnded : Growth::kPaused;
}

bool LogTracker::IsDue(const Log& log) const {
  const bool can_be_read = log.is_in_view || (log.kept_open && !log.is_present());
  return log.has_rest && can_be_read && !log.is_copy() && log.file.size != 0 &&
         log.last_reading < GrowthOf(log, log.file);
}

Status LogTracker::PlanLog(Log& log) {
  SZL_ASSIGN_OR_RETURN(const std::optional<LogFile> file, Open(log));
  // A file that had no content when it was taken for a new log may have turned into a copy.
  const bool may_be_copy = file && log.counted.offset() == 0 &&
                           file->info().size != log.file.size &&
                           (log.is_compressed || log.file.size < kSizeOfBareHeader);
  if (!file || may_be_copy) {
    doubts_.Postpone(log.name);
    return {};
  }
  if (log.is_worth_keeping_open) log.kept_open = file->stored();
  if (history_.erase(log.file.identity) != 0) {
    SZL_ASSIGN_OR_RETURN(log.counted, file->Skip(log.counted, std::nullopt));
    log.has_rest = !IsIndivisible(options_);
    return {};
  }
  if (log.counted.is_inside_line) {
    SZL_ASSIGN_OR_RETURN(const bool has_passed, PassRestOfLine(*file, log));
    if (!has_passed) return {};
  }

  Reading reading = {&log, file->info(), GrowthOf(log, file->info())};
  if (IsIndivisible(options_)) {
    SZL_RETURN_IF_ERROR(OpenWhole(*file, reading));
  } else {
    SZL_ASSIGN_OR_RETURN(auto content, file->OpenAt(log.counted, reading.growth));
    if (content) reading.content = *std::move(content);
  }
  if (!reading.content.reader) {
    doubts_.Postpone(log.name);
    return {};
  }
  if (IsUrl(log.path)) SZL_RETURN_IF_ERROR(reading.content.reader->failure());

  // Reserve a range of positions. A plain file has at most one record per byte. The reader's size
  // counts, since the file may have grown after `reading.file` was taken.
  const bool is_decoded = reading.content.log == nullptr || reading.content.log->is_decoded();
  const uint64_t size = is_decoded ? 0 : reading.content.reader->info().size;
  const uint64_t bytes = size - std::min(size, log.counted.offset());
  reading.content.reader->set_position_base(next_position_ - log.counted.records);
  next_position_ += uint64_t{1} << (is_decoded ? 40 : std::bit_width(bytes));
  round_.push_back(std::move(reading));
  return {};
}

// Leaves no reader if the file may not be whole yet. The footer of a file of columns is written
// last, so that one that opens is whole.
Status LogTracker::OpenWhole(const LogFile& file, Reading& reading) const {
  const bool is_fresh = reading.growth == Growth::kActive;
  if (is_fresh && !options_.format->columnar) return {};
  auto reader = std::make_shared<FileReader>(file.name(), options_);
  reader->set_unstoppable();
  SZL_ASSIGN_OR_RETURN(reading.whole, IsUrl(file.name()) ? Bookmark() : file.SkipBytes());
  reader->Open(file.stored());
  if (is_fresh && (!reader->failure().ok() || reader->info().size != file.info().size)) return {};
  reading.content.reader = std::move(reader);
  return {};
}

// For a log whose last line was counted without its end. Returns whether it can be read on.
Result<bool> LogTracker::PassRestOfLine(const LogFile& file, Log& log) {
  const uint64_t offset = log.counted.offset();
  SZL_ASSIGN_OR_RETURN(const LogFile::Content content, file.OpenContent());
  SZL_ASSIGN_OR_RETURN(const std::string_view next, content.log->Peek(offset, size_t{1} << 20));
  const std::string_view rest = next.substr(0, next.find('\n'));
  if (rest.empty() || rest == "\r") {
    log.has_rest = rest != next;
    if (!log.has_rest) return false;
  } else {
    SZL_ASSIGN_OR_RETURN(
        const Assumption answer,
        doubts_.Ask(log.name, "has gone on with a line that had no end, and was counted as whole"));
    log.counted.is_inside_line = answer != Assumption::kNew;
    if (answer != Assumption::kCounted || rest == next) return answer == Assumption::kNew;
  }
  const uint64_t records = log.counted.records;
  SZL_ASSIGN_OR_RETURN(log.counted, file.Skip(log.counted, offset + rest.size() + 1));
  log.counted.records = records;
  return !log.counted.is_inside_line;
}

void LogTracker::CommitRound() {
  for (Reading& reading : std::exchange(round_, {})) {
    Log& log = *reading.log;
    log.file = reading.file;
    log.last_reading = reading.growth;
    if (reading.whole) {
      log.counted = *std::move(reading.whole);
      log.has_rest = false;
      continue;
    }
    const LogReader& reader = *reading.content.log;
    log.counted = reading.content.Reached(log.counted);
    log.is_compressed = reader.is_compressed();
    log.has_rest = reader.was_cut_short() || reader.has_unfinished_record();
    if (IsDue(log)) due_.push_back(&log);
    // A record of several lines is known to be whole once its log has paused.
    if (log.has_rest && reading.growth == Growth::kActive && !options_.record_start.empty())
      doubts_.Postpone(log.name);
  }
}

Notices LogTracker::UnfinishedFiles() const {
  std::vector<std::string> names = doubts_.PostponedNames();
  for (const Log& log : ledger_.logs) {
    // It is usual for a busy log to end inside a line.
    if (log.is_in_view && log.has_rest && log.last_reading &&
        (log.is_compressed || log.last_reading != Growth::kActive))
      names.push_back(log.name);
  }
  Notices notices;
  for (const std::string& name : names) notices.Raise("unfinished", warning::kUnfinishedLog(name));
  return notices;
}

}  // namespace szl
