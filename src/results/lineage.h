// What saved results say of themselves.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace szl {

// One job whose tables are among some results.
struct JobRecord {
  struct Input {
    std::string name;
    uint64_t bytes = 0;
    uint64_t fingerprint = 0;  // The same for the same bytes, compressed or not.
  };

  std::string id;  // Random, so that no two jobs share it.
  std::string program_hash;
  std::string zone;
  uint64_t finished = 0;  // A time.
  uint64_t records = 0;
  uint64_t skipped_records = 0;  // Those that met an undefined value.
  std::vector<Input> inputs;
};

// The query that filled some tables. All parts are empty if a program did.
struct QueryRecord {
  std::string text;
  std::string guesses;     // See query/saved_guesses.h.
  std::string unseen;      // The fields of which its sample had no value, each after a space.
  std::string partitions;  // Those that are in the names of folders, each before a slash.
};

struct Lineage {
  // Adds the jobs of `other`, and drops what lets a job resume. Fails if one is here already.
  Status Merge(const Lineage& other);

  // What suggests that merging these jobs was a mistake.
  std::vector<std::string> Warnings() const;

  std::string Serialize() const;
  static Result<Lineage> Parse(std::string_view bytes);

  std::vector<JobRecord> jobs;  // Results of version 1, and state lines, have none.

  // For --resume: the program as text, and how far each log has been counted.
  std::string program;
  std::string ledger;

  std::string settings;  // The statics that some job had from --set, each after a space.

  QueryRecord query;          // Only if all the jobs had the same.
  std::string mixed_queries;  // A warning, if they had not. It is not saved.
};

std::string NewJobId();

}  // namespace szl
