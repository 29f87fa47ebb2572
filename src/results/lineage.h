// What saved results say of themselves.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/time_range.h"

namespace szl {

// One job whose tables are among some results.
struct JobRecord {
  struct Input {
    std::string name;
    uint64_t bytes = 0;
    // Both are the same for the same bytes, compressed or not.
    uint64_t fingerprint = 0;        // Of the first and last bytes.
    std::optional<uint64_t> digest;  // Of all of them. Release 1.1 kept none.
    std::vector<uint64_t> marks;     // Of the first 32 bytes, the first 64, and so on.
  };

  std::string id;  // Random, so that no two jobs share it.
  std::string program_hash;
  std::string zone;
  uint64_t finished = 0;  // A time.
  uint64_t records = 0;
  uint64_t skipped_records = 0;  // Those that met an undefined value.
  std::vector<Input> inputs;
  TimeRange period;  // Of the records that a query kept, by --since and --until.
};

// The query that filled some tables. All parts are empty if a program did.
struct QueryRecord {
  static constexpr char kFlagSeparator = '\0';  // A flag's value may hold any other byte.

  bool is_from_release_1_1() const { return !guesses.empty(); }

  std::string text;
  std::string finisher;  // The program that makes the answer of the tables. Release 1.1 saved none.
  std::string
      input_flags;  // Those that say how its input was read, with kFlagSeparator between them.

  // Only release 1.1 saved these.
  std::string guesses;     // The format and the types that its sample suggested.
  std::string unseen;      // The fields of which its sample had no value, each after a space.
  std::string partitions;  // Those that are in the names of folders, each before a slash.
  // Once such a query has been resumed: the one that says in today's language what `text` meant.
  std::string rewritten;
};

// Whether the tables of two records of one text have the same meaning. A query that 1.1 saved does
// not mean all that its text means now, and its tables change when it is resumed.
inline bool AreOfOneRelease(const QueryRecord& a, const QueryRecord& b) {
  return a.is_from_release_1_1() == b.is_from_release_1_1() && a.rewritten == b.rewritten;
}

// The same for two queries that differ at most in their spacing.
std::string WithoutSpacing(const std::string& query);

inline bool IsSameQuery(const std::string& a, const std::string& b) {
  return WithoutSpacing(a) == WithoutSpacing(b);
}

struct Lineage {
  // Adds the jobs of `other`, and drops what lets a job resume. Whether the merge has a meaning is
  // for a MergeGuard to say.
  void Merge(const Lineage& other);

  // Whether it says nothing, as for results of version 1.
  bool is_empty() const {
    return jobs.empty() && deciding_zone.empty() && settings.empty() && query.text.empty();
  }

  // The zone in which to go on with the results. Empty if none is known.
  const std::string& zone() const {
    return deciding_zone.empty() && !jobs.empty() ? jobs[0].zone : deciding_zone;
  }

  std::string Serialize() const;
  static Result<Lineage> Parse(std::string_view bytes);

  std::vector<JobRecord> jobs;  // Results of version 1, and state lines, have none.

  // For --resume: the program as text, and how far each log has been counted.
  std::string program;
  std::string ledger;

  // The default zone, if any job consulted it. Otherwise the tables are the same in every zone.
  std::string deciding_zone;

  // The statics that some job had from --set. One has no value if the jobs disagree on it, or if
  // the release that saved it kept only its name.
  std::map<std::string, std::optional<std::string>> settings;

  QueryRecord query;  // Only if every job was a query's.

  // The fields that the query needs and that no record had. A cluster's task sees too little to
  // fail for one, so that is left to whoever finishes the results. Unset if there was no record.
  std::optional<std::set<std::string>> missing_fields;
};

std::string NewJobId();

}  // namespace szl
