// Finds what a set of growing, rotating logs holds that has not been counted. Reading goes in
// rounds: Plan opens files that have something new, and CommitRound notes how far each was read.
// When no file is left, the next Plan takes another look at them all.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "input/logs/doubts.h"
#include "input/logs/log_file.h"
#include "input/logs/object_survey.h"
#include "input/logs/survey.h"

namespace szl {

struct TrackingOptions {
  std::vector<std::string> paths;    // Files, folders and URLs. There is at least one.
  std::vector<std::string> ignored;  // The resolved paths of the job's own files.
  bool follows = false;              // Whether the job goes on when it has read all there is.
  bool starts_at_end = false;        // Whether to pass over what the files have at first.
};

class LogTracker {
 public:
  // `options` must outlive this.
  LogTracker(TrackingOptions tracking, Ledger ledger, const InputOptions& options);

  // Empty if there is nothing new. Fails if it stays unclear whether a file has been counted.
  Result<std::vector<std::shared_ptr<FileReader>>> Plan();

  // Call when the files of the last plan have been read without an error.
  void CommitRound();

  // Whether the last plan left some files for the next.
  bool has_backlog() const { return !due_.empty(); }
  // Whether a file was caught while it was written or rotated, and is worth a later look.
  bool is_waiting() const { return doubts_.is_waiting(); }

  // For the end of a job. Fails if it is still unclear whether a file has been counted.
  Status CheckSettled() const { return doubts_.CheckSettled(); }
  // Names a file whose end is left for a later run, since it is not all there yet.
  Notices UnfinishedFiles() const;

  const Ledger& ledger() const { return ledger_; }

 private:
  struct Reading {
    Log* log = nullptr;
    FileInfo file;
    Growth growth = Growth::kEnded;
    LogFile::Content content;       // A file of columns has only the reader.
    std::optional<Bookmark> whole;  // Set if the file is indivisible.
  };

  Status Look();
  Status LookAtObjects(bool passes_over);
  Result<absl::flat_hash_set<std::string>> FindRotating(const std::vector<SurveyedFile>& files);
  bool IsAlwaysOpen(const Log& log) const;
  Status WatchOpenFile(Log& log) const;
  void ChooseFilesToKeepOpen();
  Result<std::optional<LogFile>> Open(const Log& log) const;
  Growth GrowthOf(const Log& log, const FileInfo& file) const;
  bool IsDue(const Log& log) const;
  Status PlanLog(Log& log);
  Status OpenWhole(const LogFile& file, Reading& reading) const;
  Result<bool> PassRestOfLine(const LogFile& file, Log& log);
  int64_t Now() const { return SourceOf(tracking_.paths[0], options_).Now(); }

  const TrackingOptions tracking_;
  const InputOptions& options_;
  Ledger ledger_;
  Surveyor surveyor_;
  ObjectSurveyor object_surveyor_;
  Doubts doubts_;
  bool has_looked_ = false;
  absl::flat_hash_set<FileIdentity> history_;  // Files whose present lines are to be passed over.
  std::deque<Log*> due_;
  std::vector<Reading> round_;
  uint64_t next_position_ = 0;
};

}  // namespace szl
