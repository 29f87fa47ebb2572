// Sorts items by key within a memory limit. Items with equal keys keep their order.
//
// With a limit of N, the items in memory are cut back to the best N from time to time, and an item
// that is no better than the Nth is dropped as it arrives. If items have an order, that starts with
// a number: so many bytes of the key name a group, and each group has the limit to itself.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "base/status.h"
#include "results/results.h"
#include "results/sorting/sort_key.h"
#include "results/sorting/sorted_items.h"
#include "results/storage/spill.h"

namespace szl {

struct SortedCopy {
  ResultTable table;
  // If it has spilled, it may still have items beyond the limit.
  bool has_excess = false;
};

class ItemSorter {
 public:
  // Lets another thread drop items that Add would, before it has made them.
  class Cutoff {
   public:
    explicit Cutoff(const ItemSorter& sorter) : sorter_(sorter) {}

    bool Excludes(const SortKey& key) {
      if (version_ != sorter_.cutoff_version_.load(std::memory_order_relaxed)) Update();
      return version_ != 0 && key.IsAtLeast(key_);
    }

   private:
    void Update();

    const ItemSorter& sorter_;
    uint64_t version_ = 0;
    std::string key_;
  };

  // `name` is for the copy, and `limit` is at least 1.
  ItemSorter(const std::string& name, uint64_t limit, const ResultOptions& options);

  // For one thread at a time.
  Status Add(const PackedItem& item);

  Result<SortedCopy> Finish() &&;

 private:
  void Trim();
  std::shared_ptr<const Run> TakeRun();

  const uint64_t limit_;
  const ResultOptions options_;
  SpillFile spill_;
  ResultTable sorted_;
  SortedItems items_;
  size_t next_trim_;  // A number of items.

  // For each group that has its fill in `items_`, the last key. Both are views of `last_keys_`.
  absl::flat_hash_map<std::string_view, std::string_view, std::hash<std::string_view>> cutoffs_;
  std::string last_keys_;

  // The same for items that have no groups, where other threads can see it.
  mutable std::mutex cutoff_mutex_;
  std::string cutoff_;
  std::atomic<uint64_t> cutoff_version_ = 0;
};

}  // namespace szl
