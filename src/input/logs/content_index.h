// Finds the logs whose counted bytes are a prefix of a file, in one pass over the file, however
// many logs there are. Their marks (see Digest) form a tree: the file is read only for as long as
// some log has the same marks, and its checksum is looked up wherever one of those logs ends.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>
#include <vector>

#include "input/logs/log_file.h"

namespace szl {

// The result of matching a file's start against the logs of an index.
struct ContentMatch {
  // Whether the file is shorter than `digest`, and the same as far as its marks can tell.
  bool MayBeStartOf(const Digest& digest) const;

  std::vector<Checksum> logs;    // Those that it starts with. The longest is first.
  std::optional<uint64_t> size;  // Of its content, if the end was reached.
  std::vector<uint64_t> marks;
  bool is_compressed = false;
  bool is_unfinished = false;  // It is compressed, and its end is missing.
};

class ContentIndex {
 public:
  // Logs that have the same bytes, by the times at which their files were modified.
  using Alike = std::multimap<int64_t, Log*>;

  // `log` must have counted something.
  void Add(Log& log);
  // `log` must be as it was when it was added, if it was.
  void Remove(const Log& log);
  bool empty() const { return logs_.empty(); }

  Result<ContentMatch> Match(const LogFile& file) const;

  // For one of ContentMatch::logs.
  const Alike& LogsWith(const Checksum& checksum) const { return logs_.at(checksum); }

 private:
  // For each mark: the sizes at which logs that have it end, or have their next mark.
  absl::flat_hash_map<Checksum, std::set<uint64_t>> stops_;
  absl::flat_hash_map<Checksum, Alike> logs_;
};

}  // namespace szl
