#include "input/logs/reconciler.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "input/logs/rotation_names.h"

namespace szl {
namespace {

using Fate = Log::Fate;

// A compressed file with fewer bytes may not be recognised as such.
constexpr uint64_t kLongestMagicNumber = 10;

// Of many gone logs that are alike only the latest are weighed, which keeps the time linear.
constexpr size_t kMostCandidates = 8;

// Marks a log to be erased at the end of the look, since indices point to it.
void Drop(Log& log) { log.id = 0; }

std::string FamilyOf(std::string_view path) { return std::string(UnrotatedPath(path)); }

bool HasRotatedName(std::string_view path) { return UnrotatedPath(path) != path; }

}  // namespace

Status Reconciler::Run(const std::vector<SurveyedFile>& files,
                       absl::flat_hash_set<std::string> rotating) {
  rotating_ = std::move(rotating);
  SZL_RETURN_IF_ERROR(MatchByInode(files));
  MarkGoneLogs();
  // A log that went away before it was read, but is still open, has no digest yet. Postpone its
  // possible copies until it has been read.
  for (const Log& log : ledger_.logs) {
    if (log.is_present() || !log.kept_open || log.counted.offset() != 0) continue;
    const uint64_t size = log.kept_open->Info().size;
    if (size != 0 && (size != log.file.size || !log.last_reading))
      rotating_.emplace(UnrotatedPath(log.path));
  }
  if (!strangers_.empty() || !rewritten_.empty()) BuildIndices();

  SZL_RETURN_IF_ERROR(PromoteCopies(/*is_sure_only=*/true));

  // An original comes before its copies.
  std::ranges::sort(strangers_, {}, [](const Stranger& stranger) {
    const SurveyedFile& file = *stranger.file;
    return std::tuple(OriginOf(file.info), file.info.created, std::string_view(file.path));
  });
  for (Stranger& stranger : strangers_) {
    stranger.is_done = rotating_.contains(FamilyOf(stranger.file->path));
    if (stranger.is_done) {
      doubts_.Postpone(stranger.file->name);
    } else {
      SZL_ASSIGN_OR_RETURN(stranger.is_done, FindSuccession(stranger));
    }
  }
  SZL_RETURN_IF_ERROR(PromoteCopies(/*is_sure_only=*/false));
  SZL_RETURN_IF_ERROR(SettleRewrittenLogs());
  for (Stranger& stranger : strangers_) {
    if (!stranger.is_done) SZL_RETURN_IF_ERROR(Place(stranger));
  }
  if (upgrade_) upgrade_->Finish();
  std::erase_if(ledger_.logs, [](const Log& log) { return log.id == 0; });
  return {};
}

Status Reconciler::MatchByInode(const std::vector<SurveyedFile>& files) {
  absl::flat_hash_map<FileIdentity, Log*> by_inode;
  for (Log& log : ledger_.logs) {
    log.is_in_view = false;
    if (log.is_present()) by_inode[log.file.identity] = &log;
    if (log.fate == Fate::kMissing) by_inode.emplace(log.file.identity, &log);
  }
  for (const SurveyedFile& file : files) {
    const auto known = by_inode.find(file.info.identity);
    if (known != by_inode.end() && known->second->file.created == file.info.created) {
      SZL_RETURN_IF_ERROR(Recheck(*known->second, file));
      continue;
    }
    if (known != by_inode.end()) Leave(*known->second, Fate::kDeleted);
    strangers_.push_back({&file});
  }
  return {};
}

Status Reconciler::Recheck(Log& log, const SurveyedFile& file) {
  const FileInfo& now = file.info;
  const bool has_same_size = now.size == log.file.size;
  const bool is_untouched = has_same_size && now.modified == log.file.modified &&
                            (now.changed == log.file.changed || file.path != log.path);
  if (is_untouched || (has_same_size && log.counted.offset() == 0)) {
    Assign(log, file);
    return {};
  }
  if (log.counted.offset() == 0 || (log.is_copy() && !has_same_size)) {
    strangers_.push_back({&file, &log});
    return {};
  }

  SZL_ASSIGN_OR_RETURN(const std::optional<LogFile> content, Open(file));
  if (!content) {
    log.is_in_view = true;
    return {};
  }
  // Rereading the whole log each time that it grows would take quadratic time.
  const bool is_indivisible = IsIndivisible(options_);
  SZL_ASSIGN_OR_RETURN(const bool holds_log, now.size > log.file.size
                                                 ? content->SeemsToStartWith(log.counted)
                                                 : content->StartsWith(log.counted.digest.whole));
  if (!holds_log || (is_indivisible && !has_same_size)) {
    Leave(log, Fate::kOverwritten);
    strangers_.push_back({&file});
  } else if (!log.is_copy() && WasRewritten(log, file)) {
    Leave(log, Fate::kOverwritten);  // For now, so that a copy of it can be its successor.
    rewritten_.emplace_back(&log, &file);
  } else {
    Assign(log, file);
  }
  return {};
}

void Reconciler::MarkGoneLogs() {
  absl::flat_hash_set<const Log*> grown;
  for (const Stranger& stranger : strangers_) grown.insert(stranger.earlier);
  for (Log& log : ledger_.logs) {
    if (!log.is_present() || log.is_in_view || grown.contains(&log)) continue;
    // It may be among the inputs of another run.
    const Result<FileInfo> info = SourceOf(log.path, options_).Stat(log.path);
    if (!info.ok() || info->identity != log.file.identity || info->created != log.file.created)
      Leave(log, Fate::kMissing);
  }
}

void Reconciler::BuildIndices() {
  absl::flat_hash_set<const Log*> grown;
  for (const Stranger& stranger : strangers_) grown.insert(stranger.earlier);
  std::vector<Log*> gone;
  for (Log& log : ledger_.logs) {
    int64_t& since =
        watched_since_.try_emplace(FamilyOf(log.home), log.watched_since).first->second;
    since = std::min(since, log.watched_since);
    families_[FamilyOf(log.path)] |= !HasRotatedName(log.path);
    if (log.is_in_view) {
      present_by_uncompressed_path_[std::string(WithoutCompressionSuffix(log.path))].push_back(
          &log);
    } else if (!grown.contains(&log)) {
      gone.push_back(&log);
    }
  }
  std::ranges::sort(gone, {}, [](const Log* log) { return std::pair(log->left_at, log->id); });
  for (Log* const log : gone) {
    if (log->counted.offset() != 0) gone_.Add(*log);
    if (log->is_present()) continue;
    left_path_[log->path] = log;
    gone_by_unrotated_name_[std::string(NamePart(UnrotatedPath(log->path)))].push_back(log);
  }
  if (ledger_.old.empty()) return;
  if (ledger_.old.upgraded_at == 0) ledger_.old.upgraded_at = now_;
  upgrade_.emplace(ledger_.old, options_);
}

Reconciler::Handled Reconciler::FindSuccession(Stranger& stranger) {
  if (gone_.empty() || stranger.file->info.size == 0) return false;
  SZL_ASSIGN_OR_RETURN(const std::optional<LogFile> content, Open(*stranger.file));
  if (!content) return true;
  Result<ContentMatch> match = gone_.Match(*content);
  // What lies beside the inputs may be anything.
  if (!match.ok()) return MayBeCounted(stranger) ? Handled(match.status()) : false;
  stranger.match = *std::move(match);
  Log* const log = FindPredecessor(stranger, Verdict::kSame);
  if (log != nullptr) Succeed(*log, stranger);
  return log != nullptr;
}

// `web.log.1` comes from `web.log`, even if `api.log` had the same lines. But rotated files may be
// kept in a folder of their own.
bool Reconciler::IsNamedAfterAnother(const SurveyedFile& file, const Log& log) const {
  const auto family = families_.find(FamilyOf(file.path));
  if (family == families_.end() || file.info.modified == log.file.modified) return false;
  const auto& [path, is_live] = *family;
  return is_live ? path != UnrotatedPath(log.path)
                 : NamePart(path) != NamePart(UnrotatedPath(log.path));
}

Log* Reconciler::FindPredecessor(const Stranger& stranger, Verdict least) {
  const SurveyedFile& file = *stranger.file;
  for (const Checksum& checksum : stranger.match.logs) {
    const auto suits = [&](const Log& log) {
      const bool must_be_whole = log.is_copy() || IsIndivisible(options_);
      const bool is_same_file = log.fate == Fate::kOverwritten &&
                                log.file.identity == file.info.identity &&
                                log.file.created == file.info.created;
      return !log.is_in_view && !IsNamedAfterAnother(file, log) && !is_same_file &&
             !(stranger.was_empty() && log.path == file.path) &&
             (!must_be_whole || stranger.match.size == checksum.size) &&
             JudgeSuccessor(log, file, stranger.match) >= least;
    };
    const ContentIndex::Alike& alike = gone_.LogsWith(checksum);
    auto next = alike.upper_bound(file.info.modified);
    if (next == alike.begin()) next = alike.end();
    // Of logs that are alike even in their times, the file's name tells which is its own.
    Log* best = nullptr;
    for (size_t tried = 0; next != alike.begin() && tried < kMostCandidates; ++tried) {
      Log* const log = (--next)->second;
      if (best != nullptr && log->file.modified != best->file.modified) break;
      if (!suits(*log)) continue;
      if (UnrotatedPath(log->path) == UnrotatedPath(file.path)) return log;
      if (best == nullptr) best = log;
    }
    if (best != nullptr) return best;
  }
  return nullptr;
}

// When a log's file is gone, a copy of it becomes its successor, since the copy has the lines not
// yet counted. With `is_sure_only`, a distinctive log is left alone, since a stranger may be a
// later copy with more of its lines.
Status Reconciler::PromoteCopies(bool is_sure_only) {
  absl::flat_hash_map<uint64_t, Log*> gone;
  for (Log& log : ledger_.logs) {
    if (!log.is_present()) gone[log.id] = &log;
  }
  for (Log& copy : ledger_.logs) {
    const auto found = gone.find(copy.copy_of);
    if (copy.id == 0 || !copy.is_copy() || !copy.is_in_view || found == gone.end() ||
        found->second->is_present())
      continue;
    Log& log = *found->second;
    if (is_sure_only && log.counted.digest.is_distinctive() &&
        copy.file.modified != log.file.modified)
      continue;
    if (copy.counted.offset() < log.counted.offset()) {
      // The counted lines are not distinctive, so a new log that repeats them is not an edit of
      // this one.
      log.is_accounted_for |= HasRotatedName(copy.path) && !log.counted.digest.is_distinctive();
      continue;
    }
    if (!is_sure_only && rotating_.contains(FamilyOf(copy.path))) {
      doubts_.Postpone(copy.name);
      continue;
    }
    const SurveyedFile file = {copy.name, copy.path, copy.home, copy.file, true, copy.is_named};
    SZL_ASSIGN_OR_RETURN(const std::optional<LogFile> content, Open(file));
    if (!content) continue;
    SZL_ASSIGN_OR_RETURN(const bool holds_log, content->StartsWith(log.counted.digest.whole));
    if (holds_log) {
      Succeed(log, {&file, &copy, {.is_compressed = copy.is_compressed}});
    } else {
      copy.copy_of = copy.id;  // So that it is not compared again.
    }
  }
  return {};
}

Status Reconciler::SettleRewrittenLogs() {
  for (const auto& [log, file] : rewritten_) {
    Assumption answer = Assumption::kNew;
    if (!log->is_present()) {
      SZL_ASSIGN_OR_RETURN(
          answer,
          doubts_.Ask(file->name,
                      "has been written again, with the same lines as were counted before"));
    }
    if (answer == Assumption::kNew) {
      Admit({file});
    } else if (answer == Assumption::kCounted) {
      Assign(*log, *file);
    } else {
      log->fate = Fate::kPresent;
    }
  }
  return {};
}

// Whether a file beside an input was rotated out of it since the input was first looked at. If it
// succeeds no log, it has the lines that were written between two rotations.
bool Reconciler::IsRecentRotation(const SurveyedFile& file) const {
  const auto since = watched_since_.find(FamilyOf(file.home));
  if (file.original.empty() || since == watched_since_.end() ||
      OriginOf(file.info) <= since->second)
    return false;
  // A name such as `app-2.log` may as well be that of another log.
  return UnrotatedPath(file.path) == file.original ||
         (!file.path.starts_with(file.original) && rotated_.contains(FamilyOf(file.original)));
}

bool Reconciler::MayBeCounted(const Stranger& stranger) const {
  return stranger.file->is_input || stranger.file->was_input || IsRecentRotation(*stranger.file);
}

// Most strangers are plainly new, and need not be opened.
bool Reconciler::NeedsContent(const Stranger& stranger) const {
  const SurveyedFile& file = *stranger.file;
  return upgrade_ || !file.is_input || !stranger.match.logs.empty() || stranger.match.size ||
         LogThatLeft(stranger) != nullptr || ledger_.forgotten.MayInclude(file.info) ||
         !PossibleOriginalsOf(file).empty();
}

Status Reconciler::Place(const Stranger& stranger) {
  const bool may_be_counted = MayBeCounted(stranger);
  if (!may_be_counted && !upgrade_) return {};
  if (NeedsContent(stranger)) {
    SZL_ASSIGN_OR_RETURN(const std::optional<LogFile> content, Open(*stranger.file));
    if (!content) return {};
    for (const auto step :
         {&Reconciler::TryUpgrade, &Reconciler::TryCopy, &Reconciler::TryEarlierCopy,
          &Reconciler::TryUnclearSuccession, &Reconciler::TryUndatedRotation, &Reconciler::TryEdit,
          &Reconciler::TryForgotten}) {
      SZL_ASSIGN_OR_RETURN(const bool is_handled, (this->*step)(stranger, *content));
      if (is_handled || !may_be_counted) return {};
    }
  }
  Admit(stranger);
  return {};
}

Reconciler::Handled Reconciler::TryUpgrade(const Stranger& stranger, const LogFile& content) {
  const SurveyedFile& file = *stranger.file;
  if (!upgrade_ || OriginOf(file.info) > ledger_.old.upgraded_at) return false;
  Result<LedgerUpgrade::Finding> finding = upgrade_->Find(content);
  if (!finding.ok()) return file.is_input ? Handled(finding.status()) : false;
  if (finding->counted) {
    Admit(stranger, *std::move(finding->counted));
    return true;
  }
  if (finding->resembled == nullptr || !file.is_input) return false;
  return Decide(Verdict::kUnclear, file,
                fmt::format("starts as {} did, but does not have all that was counted of it",
                            finding->resembled->name),
                [&] { return AdmitAsCounted(stranger, content); });
}

std::vector<Log*> Reconciler::PossibleOriginalsOf(const SurveyedFile& file) const {
  std::vector<Log*> logs;
  const auto add = [&](std::string_view path, bool may_be_compressed) {
    const auto found = present_by_uncompressed_path_.find(std::string(path));
    if (found == present_by_uncompressed_path_.end()) return;
    for (Log* const log : found->second) {
      if (log->id != 0 && (may_be_compressed || log->path == path) &&
          std::ranges::count(logs, log) == 0)
        logs.push_back(log);
    }
  };
  add(WithoutCompressionSuffix(file.path), true);
  for (const std::string& path : PossibleOriginals(file.path)) add(path, false);
  return logs;
}

Reconciler::Handled Reconciler::TryCopy(const Stranger& stranger, const LogFile& content) {
  const SurveyedFile& file = *stranger.file;
  if (file.info.size == 0) return false;
  const auto postpone = [&] {
    doubts_.Postpone(file.name);
    return true;
  };
  const std::vector<Log*> originals = PossibleOriginalsOf(file);
  if (originals.empty()) return false;
  SZL_ASSIGN_OR_RETURN(const bool has_no_content_yet, content.HasNoContentYet());
  const bool lacks_header =
      WithoutCompressionSuffix(file.path) != file.path && file.info.size < kLongestMagicNumber;
  if (has_no_content_yet || lacks_header) return postpone();
  for (Log* const original : originals) {
    SZL_ASSIGN_OR_RETURN(const std::optional<LogFile> first,
                         LogFile::Open(original->name, original->file.identity, options_));
    if (!first || first->info().created != original->file.created) return postpone();
    SZL_ASSIGN_OR_RETURN(const bool is_start, content.IsStartOf(*first));
    if (!is_start) {
      // The original may have been truncated since it was checked, and this be its successor.
      if (first->stored()->Info().modified == original->file.modified) continue;
      SZL_ASSIGN_OR_RETURN(const bool holds_log, first->SeemsToStartWith(original->counted));
      if (holds_log) continue;
      return postpone();
    }
    SZL_ASSIGN_OR_RETURN(const Bookmark all, content.SkipBytes());
    if (all.offset() == 0) return false;
    const Verdict verdict = JudgeCopy(*original, first->info(), file, all.digest);
    const bool is_compression =
        WithoutCompressionSuffix(file.path) == WithoutCompressionSuffix(original->path);
    // If the lines are few or repetitive, a truncated and refilled original could look unchanged.
    // So such a copy is not recorded, and is judged again at each look.
    if (verdict == Verdict::kSame && !is_compression && !all.digest.is_distinctive()) return true;
    // For the same reason the original is read first.
    if (verdict != Verdict::kDifferent && !original->is_copy() && !original->last_reading &&
        original->has_rest && original->counted.offset() < all.offset())
      return postpone();
    SZL_ASSIGN_OR_RETURN(
        const bool is_handled,
        Decide(
            verdict, file,
            fmt::format("has the same lines as the start of {}, and may be a copy of it",
                        original->name),
            [&] { return AdmitAsCopy(stranger, content, *original); },
            all.digest.is_distinctive() ? all.offset() : 0));
    if (is_handled) return true;
  }
  return false;
}

Reconciler::Handled Reconciler::TryEarlierCopy(const Stranger& stranger, const LogFile& content) {
  const SurveyedFile& file = *stranger.file;
  if (!stranger.match.size || IsIndivisible(options_)) return false;
  std::vector<Log*> candidates;
  const auto namesakes =
      gone_by_unrotated_name_.find(std::string(NamePart(UnrotatedPath(file.path))));
  if (namesakes != gone_by_unrotated_name_.end()) {
    const std::vector<Log*>& logs = namesakes->second;
    std::copy_n(logs.rbegin(), std::min(logs.size(), kMostCandidates),
                std::back_inserter(candidates));
  }
  for (const std::string& path : PossibleOriginals(file.path)) {
    if (const auto left = left_path_.find(path); left != left_path_.end())
      candidates.push_back(left->second);
  }
  for (Log* const log : candidates) {
    if (log->path == file.path || !stranger.match.MayBeStartOf(log->counted.digest)) continue;
    if (stranger.match.is_unfinished) {
      doubts_.Postpone(file.name);
      return true;
    }
    SZL_ASSIGN_OR_RETURN(const SharedLines shared, content.FindLines(log->counted.digest));
    if (!shared.has_first) continue;
    SZL_ASSIGN_OR_RETURN(
        const bool is_handled,
        Decide(
            JudgeEarlierCopy(*log, file, stranger.match), file,
            fmt::format("starts as {} did, and may be an earlier copy of it", log->name),
            [&] {
              log->is_accounted_for = true;
              return AdmitAsCopy(stranger, content, *log);
            },
            *stranger.match.size));
    if (is_handled) return true;
  }
  return false;
}

Reconciler::Handled Reconciler::TryUnclearSuccession(const Stranger& stranger,
                                                     const LogFile& content) {
  const SurveyedFile& file = *stranger.file;
  const auto finding = [](const Log& log) {
    return fmt::format("starts with the same lines as were counted in {}, and may be a copy of it",
                       log.name);
  };
  if (Log* const log = FindPredecessor(stranger, Verdict::kUnclear); log != nullptr) {
    return Decide(Verdict::kUnclear, file, finding(*log), [&] {
      Succeed(*log, stranger);
      return Status();
    });
  }
  // A log has one successor, but it may have been copied twice.
  for (const Checksum& checksum : stranger.match.logs) {
    const auto taken = succeeded_.find(checksum);
    if (taken == succeeded_.end()) continue;
    const auto& [log, path] = taken->second;
    if (path == file.path || !log->counted.digest.is_distinctive()) continue;
    SZL_ASSIGN_OR_RETURN(const Assumption answer, doubts_.AskNow(file.name, finding(*log)));
    if (answer == Assumption::kNew) return false;
    SZL_RETURN_IF_ERROR(AdmitAsCopy(stranger, content, *log));
    return true;
  }
  return false;
}

// A compressed file beside an input may be an old rotation, if compressing it did not preserve its
// modification time.
Reconciler::Handled Reconciler::TryUndatedRotation(const Stranger& stranger,
                                                   const LogFile& content) {
  const SurveyedFile& file = *stranger.file;
  if (file.is_input || WithoutCompressionSuffix(file.path) == file.path ||
      file.info.modified < file.info.changed || file.info.size < kSizeOfBareHeader)
    return false;
  return Decide(
      Verdict::kUnclear, file,
      "seems to be a rotated log, but its time does not say whether it is a recent one",
      [&] { return AdmitAsCounted(stranger, content); }, file.info.size);
}

// The log of which the stranger may be an edit, or whose rotation has not been found.
Log* Reconciler::LogThatLeft(const Stranger& stranger) const {
  const SurveyedFile& file = *stranger.file;
  if (stranger.earlier != nullptr) return nullptr;
  const auto left = left_path_.find(file.path);
  if (left != left_path_.end() && !left->second->is_present()) {
    Log* const log = left->second;
    const bool was_pushed_out = HasRotatedName(file.path) && rotated_.contains(FamilyOf(file.path));
    if (!log->is_accounted_for && !was_pushed_out && !log->has_moved_away() &&
        log->counted.offset() != 0 && OriginOf(file.info) <= log->left_at)
      return log;
  }
  // An editor may keep the file that was counted as a backup.
  for (const char* suffix : {".bak", ".orig", "~"}) {
    const auto backup = present_by_uncompressed_path_.find(file.path + suffix);
    if (backup != present_by_uncompressed_path_.end()) return backup->second.front();
  }
  return nullptr;
}

Reconciler::Handled Reconciler::TryEdit(const Stranger& stranger, const LogFile& content) {
  const SurveyedFile& file = *stranger.file;
  const Log* const log = LogThatLeft(stranger);
  if (log == nullptr) return false;
  if (IsIndivisible(options_)) {
    return Decide(
        file.info.size == 0 ? Verdict::kDifferent : Verdict::kUnclear, file,
        "has changed since it was counted", [&] { return AdmitAsCounted(stranger, content); },
        file.info.size);
  }
  SZL_ASSIGN_OR_RETURN(const SharedLines shared, content.FindLines(log->counted.digest));
  const auto pass_over = [&] { return AdmitAsCounted(stranger, content, shared.end); };
  if (JudgeEdit(*log, file, stranger.match, shared) != Verdict::kDifferent) {
    return Decide(Verdict::kUnclear, file,
                  "has changed, and still has lines that were counted: it may have been edited or "
                  "trimmed",
                  pass_over);
  }
  const bool may_have_moved =
      log->fate == Fate::kMissing || (log->fate == Fate::kDeleted && file.is_named);
  const bool is_lost = may_have_moved && !log->kept_open && !HasRotatedName(file.path);
  return Decide(is_lost ? Verdict::kUnclear : Verdict::kDifferent, file,
                "has been replaced, and the file that was counted is not beside it. If that was "
                "rotated into another folder, name the folder too, or its last lines are missed",
                pass_over);
}

Reconciler::Handled Reconciler::TryForgotten(const Stranger& stranger, const LogFile& content) {
  const SurveyedFile& file = *stranger.file;
  if (file.info.size == 0 || stranger.earlier != nullptr ||
      !ledger_.forgotten.MayInclude(file.info))
    return false;
  return Decide(Verdict::kUnclear, file,
                "is as old as files that were counted and then went away, and may be one of them",
                [&] { return AdmitAsCounted(stranger, content); });
}

Reconciler::Handled Reconciler::Decide(Verdict verdict, const SurveyedFile& file,
                                       std::string_view finding,
                                       const std::function<Status()>& if_same, uint64_t progress) {
  if (verdict == Verdict::kUnclear) {
    SZL_ASSIGN_OR_RETURN(const Assumption answer, doubts_.Ask(file.name, finding, progress));
    if (answer == Assumption::kNone) return true;
    if (answer == Assumption::kNew) return false;
  }
  if (verdict == Verdict::kDifferent) return false;
  SZL_RETURN_IF_ERROR(if_same());
  return true;
}

Log& Reconciler::Admit(const Stranger& stranger, Bookmark counted) {
  const SurveyedFile& file = *stranger.file;
  if (stranger.earlier != nullptr) Drop(*stranger.earlier);
  if (const auto left = left_path_.find(file.path); left != left_path_.end())
    left->second->is_accounted_for = !left->second->is_present();
  Log& log = ledger_.Add();
  log.counted = std::move(counted);
  log.is_compressed = WithoutCompressionSuffix(file.path) != file.path;
  if (stranger.was_empty()) log.kept_open = stranger.earlier->kept_open;
  log.first_seen = now_;
  log.watched_since = watched_since_.try_emplace(FamilyOf(file.home), now_).first->second;
  Assign(log, file);
  log.has_rest = !IsIndivisible(options_) || log.counted.offset() == 0;
  present_by_uncompressed_path_[std::string(WithoutCompressionSuffix(log.path))].push_back(&log);
  return log;
}

Status Reconciler::AdmitAsCopy(const Stranger& stranger, const LogFile& content,
                               const Log& original) {
  SZL_ASSIGN_OR_RETURN(Bookmark all, content.SkipBytes());
  Admit(stranger, std::move(all)).copy_of = original.is_copy() ? original.copy_of : original.id;
  return {};
}

Status Reconciler::AdmitAsCounted(const Stranger& stranger, const LogFile& content,
                                  std::optional<uint64_t> end) {
  SZL_ASSIGN_OR_RETURN(Bookmark counted, content.Skip({}, end));
  Admit(stranger, std::move(counted));
  return {};
}

void Reconciler::Succeed(Log& log, const Stranger& stranger) {
  if (stranger.earlier != nullptr) Drop(*stranger.earlier);
  gone_.Remove(log);
  // Keep an empty entry for the truncated file, so that it is recognised if it is renamed before it
  // is read.
  if (log.fate == Fate::kOverwritten) {
    ledger_.logs.push_back({.id = ++ledger_.last_id,
                            .path = log.path,
                            .home = log.home,
                            .file = log.file,
                            .watched_since = log.watched_since,
                            .fate = log.fate,
                            .left_at = log.left_at});
    left_path_[log.path] = &ledger_.logs.back();
  }
  succeeded_[log.counted.digest.whole] = {&log, log.path};
  log.kept_open = nullptr;
  log.is_compressed = stranger.match.is_compressed;
  Assign(log, *stranger.file);
  log.has_rest = !IsIndivisible(options_);
  log.last_reading.reset();
  present_by_uncompressed_path_[std::string(WithoutCompressionSuffix(log.path))].push_back(&log);
}

void Reconciler::Assign(Log& log, const SurveyedFile& file) {
  if (!log.path.empty() && log.path != file.path) rotated_.emplace(UnrotatedPath(log.path));
  log.name = file.name;
  log.path = file.path;
  log.home = file.home;
  log.Update(file.info);
  log.is_named = file.is_named;
  log.fate = Fate::kPresent;
  log.is_accounted_for = false;
  log.is_in_view = log.is_watched = true;
}

void Reconciler::Leave(Log& log, Fate fate) {
  if (log.is_present()) log.left_at = SourceOf(log.path, options_).Now();
  log.fate = fate;
  if (fate == Fate::kOverwritten) log.kept_open = nullptr;
}

Result<std::optional<LogFile>> Reconciler::Open(const SurveyedFile& file) {
  Result<std::optional<LogFile>> content = LogFile::Open(file.name, file.info.identity, options_);
  if (content.ok() && !*content) doubts_.Postpone(file.name);
  return content;
}

}  // namespace szl
