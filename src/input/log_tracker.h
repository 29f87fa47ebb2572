// Finds what a set of growing, rotating logs holds that has not been counted. Reading goes in
// rounds: Plan opens the files that may have something new, and CommitRound notes how far each was
// read.
//
// A log is often in two files at once, as while it is copied or compressed. A round takes only one
// of them, and the other waits for the next round, in which it has nothing new.
#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "input/file_reader.h"
#include "input/ledger.h"

namespace szl {

class LogTracker {
 public:
  // `paths` name files and folders. `ignored` are files of our own that may lie in those folders.
  // `options` must outlive this.
  LogTracker(std::vector<std::string> paths, std::vector<std::string> ignored, Ledger ledger,
             const InputOptions& options);

  // Empty if there is nothing new.
  Result<std::vector<std::shared_ptr<FileReader>>> Plan();

  // Call when the files of the last plan have been read without an error.
  void CommitRound();

  // Whether the last plan left some files for the next.
  bool has_backlog() const { return has_backlog_; }

  // Of files that were taken for copies or were edited and, unless the reading was stopped, of
  // those that are unfinished.
  Notices LikelyMistakes(bool has_read_all) const;

  const Ledger& ledger() const { return ledger_; }

 private:
  using Clock = std::chrono::steady_clock;

  // A file as it was when it was last looked at.
  struct Watched {
    std::string path;
    FileInfo info;
    bool needs_reading = true;
    bool is_unfinished = false;
    bool ends_inside_record = false;
    bool is_closed = false;  // It is compressed or columnar, and has been counted whole.
    std::string twin;        // A file that starts alike, for which this one has had to wait.

    // A few that were named, and those that changed last, are kept open, so that they
    // can be finished when they are renamed.
    std::shared_ptr<StoredFile> file;
    Clock::time_point last_seen;
  };

  struct Reading {
    bool is_decoded() const { return text == nullptr || text->is_decoded(); }

    std::shared_ptr<FileReader> reader;
    LogReader* text = nullptr;  // Null for a file of columns.
    Growth growth = Growth::kEnded;
    FileIdentity identity;
    std::string head;
    std::optional<size_t> log;  // In the ledger.
    uint64_t hash = 0;          // Of the file as stored.
  };

  Status Survey();
  Status Open(Reading& reading, const Watched& watched) const;
  Status KeepOpen(Watched& watched, std::shared_ptr<StoredFile> file);
  void NoteCopy(const std::string& path, const std::string& original);
  Result<bool> FindInLedger(Reading& reading, Watched& watched);
  Status PlanFile(FileIdentity identity, Watched& watched);

  const std::vector<std::string> paths_;
  const std::vector<std::string> ignored_;
  const InputOptions& options_;
  Ledger ledger_;
  std::map<FileIdentity, Watched> watched_;
  std::deque<FileIdentity> kept_open_;  // The one that changed last is at the back.
  std::vector<Reading> round_;
  Notices notices_;
  bool has_backlog_ = false;
  bool was_round_full_ = false;
  uint64_t next_position_ = 0;
};

}  // namespace szl
