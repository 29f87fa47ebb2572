#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "input/logs/log_file.h"
#include "input/logs/old_ledger.h"

namespace szl {

// Finds the logs of an OldLedger in files, by the rules of the release that saved it.
class LedgerUpgrade {
 public:
  struct Finding {
    std::optional<Bookmark> counted;    // Set if the file holds one of the logs.
    const OldLog* resembled = nullptr;  // Otherwise, one of which it may be an edit or a part.
  };

  // `old` must outlive this.
  LedgerUpgrade(OldLedger& old, const InputOptions& options);

  // Each log is found once.
  Result<Finding> Find(const LogFile& file);

  // Removes the logs that were found, and all but a few of those whose files are gone.
  void Finish();

 private:
  Result<Finding> FindWhole(const LogFile& file);

  OldLedger& old_;
  const InputOptions& options_;
  std::set<uint64_t> head_sizes_;
  absl::flat_hash_map<Checksum, std::vector<OldLog*>> by_head_;
  std::multiset<uint64_t> whole_files_;
};

}  // namespace szl
