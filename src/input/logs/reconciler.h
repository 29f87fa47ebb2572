// Brings a ledger up to date with a survey: which log does each file hold?
//
// 1. A file whose inode is known holds the same log, if it looks untouched or still starts with the
//    counted bytes. Every other file is a *stranger*, and every log that is left has *gone*.
// 2. A stranger that starts with all that a gone log had counted is its successor, such as its
//    compressed copy, if the evidence bears that out. The log is read on there.
// 3. A stranger that repeats a file after which it is named is a copy, and is not counted. If its
//    original goes, it may become the successor.
// 4. A stranger at the path of a gone log may be that log, edited.
// 5. Any other stranger is a new log. So two files that are alike are two logs.
//
// If the evidence cannot show whether a file has been counted, it is left to Doubts.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>
#include <vector>

#include "input/logs/content_index.h"
#include "input/logs/doubts.h"
#include "input/logs/evidence.h"
#include "input/logs/upgrade.h"

namespace szl {

// For one look at the files.
class Reconciler {
 public:
  // All of these must outlive it.
  Reconciler(Ledger& ledger, Doubts& doubts, const InputOptions& options, int64_t now)
      : ledger_(ledger), doubts_(doubts), options_(options), now_(now) {}

  // Strangers whose UnrotatedPath is among `rotating` are postponed.
  Status Run(const std::vector<SurveyedFile>& files, absl::flat_hash_set<std::string> rotating);

 private:
  struct Stranger {
    bool was_empty() const { return earlier != nullptr && !earlier->is_copy(); }

    const SurveyedFile* file = nullptr;
    Log* earlier = nullptr;  // What the file was before it grew: empty, or a copy.
    ContentMatch match;
    bool is_done = false;
  };
  // Whether a step has dealt with the stranger, if only by postponing it.
  using Handled = Result<bool>;

  Status MatchByInode(const std::vector<SurveyedFile>& files);
  Status Recheck(Log& log, const SurveyedFile& file);
  void MarkGoneLogs();
  void BuildIndices();
  Status SettleRewrittenLogs();
  Status PromoteCopies(bool is_sure_only);

  Handled FindSuccession(Stranger& stranger);
  Status Place(const Stranger& stranger);
  Handled TryUpgrade(const Stranger& stranger, const LogFile& content);
  Handled TryCopy(const Stranger& stranger, const LogFile& content);
  Handled TryEarlierCopy(const Stranger& stranger, const LogFile& content);
  Handled TryUnclearSuccession(const Stranger& stranger, const LogFile& content);
  Handled TryUndatedRotation(const Stranger& stranger, const LogFile& content);
  Handled TryEdit(const Stranger& stranger, const LogFile& content);
  Handled TryForgotten(const Stranger& stranger, const LogFile& content);

  // The gone log that best explains the stranger, if the verdict on it is at least `least`.
  Log* FindPredecessor(const Stranger& stranger, Verdict least);
  bool IsNamedAfterAnother(const SurveyedFile& file, const Log& log) const;
  std::vector<Log*> PossibleOriginalsOf(const SurveyedFile& file) const;
  Log* LogThatLeft(const Stranger& stranger) const;
  bool IsRecentRotation(const SurveyedFile& file) const;
  bool MayBeCounted(const Stranger& stranger) const;
  bool NeedsContent(const Stranger& stranger) const;

  // Acts on a verdict, and asks about an unclear one. `if_same` is for a file that was counted.
  Handled Decide(Verdict verdict, const SurveyedFile& file, std::string_view finding,
                 const std::function<Status()>& if_same, uint64_t progress = 0);
  Log& Admit(const Stranger& stranger, Bookmark counted = {});
  Status AdmitAsCopy(const Stranger& stranger, const LogFile& content, const Log& original);
  Status AdmitAsCounted(const Stranger& stranger, const LogFile& content,
                        std::optional<uint64_t> end = {});
  void Succeed(Log& log, const Stranger& stranger);
  void Assign(Log& log, const SurveyedFile& file);
  void Leave(Log& log, Log::Fate fate);
  // Nothing, and the file is postponed, if it has moved since the survey.
  Result<std::optional<LogFile>> Open(const SurveyedFile& file);

  Ledger& ledger_;
  Doubts& doubts_;
  const InputOptions& options_;
  const int64_t now_;

  absl::flat_hash_set<std::string> rotating_;
  std::vector<Stranger> strangers_;
  std::vector<std::pair<Log*, const SurveyedFile*>> rewritten_;  // With the same bytes.
  std::optional<LedgerUpgrade> upgrade_;
  ContentIndex gone_;
  absl::flat_hash_map<std::string, Log*> left_path_;
  absl::flat_hash_map<std::string, std::vector<Log*>> gone_by_unrotated_name_;
  absl::flat_hash_map<std::string, std::vector<Log*>> present_by_uncompressed_path_;
  absl::flat_hash_map<std::string, int64_t> watched_since_;  // By unrotated home.
  // The unrotated paths of all logs, and whether a log has that very path.
  absl::flat_hash_map<std::string, bool> families_;
  absl::flat_hash_set<std::string> rotated_;  // The unrotated paths of logs that have moved.
  absl::flat_hash_map<Checksum, std::pair<Log*, std::string>> succeeded_;  // With the path it left.
};

}  // namespace szl
