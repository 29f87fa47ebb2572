// Sorting a million keys costs about as much as counting them, and many readers have no use for the
// order: one that picks the ten largest totals, for one. So a large table in memory is sorted only
// when its runs are first read. Until then its items can be had as they lie in their stores.
//
// No key is in two partitions, but a key of a worker's own store may be in any other store too.
// Those keys are few. They are sorted and merged as usual, and the rest need neither.
#pragma once

#include <cstddef>
#include <memory>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "results/results.h"
#include "results/store_items.h"

namespace szl {

class UnsortedTable {
 public:
  class Pass;

  // The runs of the stores of a table whose kind aggregates. Each key of `partitions` is in the one
  // that TableShare::PartitionOf gives.
  static std::vector<std::shared_ptr<const Run>> RunsOf(std::shared_ptr<const SzlTabWriter> writer,
                                                        std::vector<DrainedStore> own,
                                                        std::vector<DrainedStore> partitions,
                                                        int threads);

  // Null unless the table's runs are all that one call of RunsOf gave, and none has been read.
  static UnsortedTable* Of(const ResultTable& table);

 private:
  class LazyRun;

  void SortAll();
  void SetApartSharedKeys();
  void SortStores(size_t count);

  std::shared_ptr<const SzlTabWriter> writer_;
  int threads_ = 1;
  std::vector<DrainedStore> stores_;  // The workers' own, then the partitions.
  size_t own_count_ = 0;

  std::shared_mutex mutex_;                       // Passes share it, and sorting takes it whole.
  std::vector<std::shared_ptr<const Run>> runs_;  // Of the first stores, as far as they are sorted.
  // For each partition, in order, its items whose keys a worker has too. Empty until the first
  // pass.
  std::vector<std::vector<size_t>> shared_items_;
};

// One reading of every key, in no order. It must end on the thread where it began, and that thread
// must not read the table's runs meanwhile.
class UnsortedTable::Pass {
 public:
  explicit Pass(UnsortedTable& table);

  // The items that may need merging, which come through these runs alone.
  const std::vector<std::shared_ptr<const Run>>& runs() const { return runs_; }

  // Some of the other items, from anywhere in the stores, so that the first spans are a fair
  // sample. The span may be empty, and each key lasts only until the next is read.
  ItemSpan Next();
  bool done() const { return spans_.empty(); }

 private:
  UnsortedTable& table_;
  std::shared_lock<std::shared_mutex> lock_;
  std::vector<std::shared_ptr<const Run>> runs_;
  std::vector<std::pair<size_t, size_t>> spans_;  // Those to come: each a store and its first slot.
};

}  // namespace szl
