// How far each log has been counted, and the evidence by which it is known again. None of it is
// text of the logs. docs/saved-results.md has the layout of its bytes.
#pragma once

#include <cstdint>
#include <limits>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "input/logs/old_ledger.h"
#include "input/read_position.h"
#include "input/readers/log_reader.h"

namespace szl {

// A ReadPosition without its text.
struct Bookmark {
  static Bookmark At(const ReadPosition& position);
  uint64_t offset() const { return digest.whole.size; }

  Digest digest;
  uint64_t records = 0;
  uint64_t line = 0;
  uint64_t framer_state = 0;
  std::vector<DirectivePlace> directives;
  uint64_t tail_crc = 0;  // Of ReadPosition::tail.
  uint64_t fingerprint = 0;
  bool is_inside_line = false;  // The last record was counted though it had no line end.
};

// A series of records that is only added to. It is in one file at a time, and moves to another when
// it is compressed, or copied and truncated.
struct Log {
  // What has become of the file.
  enum class Fate : uint8_t {
    kPresent,
    kMissing,
    kDeleted,      // Another file has been given its inode.
    kOverwritten,  // It holds something else now.
  };

  bool is_present() const { return fate == Fate::kPresent; }
  bool is_copy() const { return copy_of != 0; }
  // Whether the file is known to exist still, although no survey finds it.
  bool has_moved_away() const { return kept_open && !is_in_view && !kept_open->Info().is_deleted; }

  // For a file that still holds what has been counted.
  void Update(const FileInfo& now);

  uint64_t id = 0;
  uint64_t copy_of = 0;  // If not 0, the file repeats that log, and is not counted.
  std::string path;      // Resolved. Where the file was last seen.
  std::string home;      // The input that it is, or was before it was rotated out of the inputs.
  FileInfo file;         // As it was when it was last known to hold what has been counted.
  Bookmark counted;
  bool is_compressed = false;
  bool has_rest = true;  // The file may have more than has been counted.
  int64_t first_seen = 0;
  int64_t watched_since = 0;  // When `home` was first looked at.

  Fate fate = Fate::kPresent;
  int64_t left_at = 0;  // When it was found not to be present.
  // The log is gone, and a new file at its path need not be compared with it.
  bool is_accounted_for = false;

  // The rest is not saved.
  std::string name;         // As the user would spell `path`.
  bool is_in_view = false;  // The latest survey found it.
  bool is_watched = false;  // Some survey of this job has.
  bool is_named = false;
  bool is_passed_over = false;         // It is an object that was there before --window began.
  std::optional<Growth> last_reading;  // Of `file` as it is.
  bool is_worth_keeping_open = false;
  std::shared_ptr<StoredFile> kept_open;
};

struct Ledger {
  // The range of timestamps of the files whose logs were pruned. A new file within it may be one of
  // them, come back.
  struct Forgotten {
    bool MayInclude(const FileInfo& file) const {
      return file.created <= last_created && first_modified <= file.modified &&
             file.modified <= last_modified;
    }

    int64_t first_modified = std::numeric_limits<int64_t>::max();
    int64_t last_modified = std::numeric_limits<int64_t>::min();
    int64_t last_created = 0;
  };

  Log& Add() { return logs.emplace_back(Log{.id = ++last_id}); }

  // Forgets the logs whose files are gone, but for the latest few, which may yet turn up.
  void Prune();

  std::string Serialize() const;
  // Also reads what szl 1.1 saved.
  static Result<Ledger> Parse(std::string_view bytes);

  std::list<Log> logs;
  std::list<Log> objects;  // Of URLs. None is pruned, since its key and version may come back.
  uint64_t last_id = 0;
  Forgotten forgotten;
  OldLedger old;
};

}  // namespace szl
