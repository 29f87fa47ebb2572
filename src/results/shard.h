// A shard holds a store for each table of a job, within a memory limit of its own. Past the limit
// it spills its largest stores as sorted runs.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "results/merge/run.h"
#include "results/results.h"
#include "results/storage/spill.h"
#include "results/store_items.h"
#include "tables/stores/keyed_store.h"

namespace szl {

class Shard;
class StateLineWriter;

// One shard's part of one table. A failed spill is a FatalError.
class alignas(64) TableShare final : public Sink {
 public:
  static constexpr size_t kMaxPartitions = 16;

  // What a share held.
  struct Contents {
    std::vector<std::shared_ptr<const Run>> runs;  // Those that it spilled.
    DrainedStore rest;
  };

  // `number` is the table's among those of the job.
  TableShare(Shard& shard, const ResultTable& table, size_t number);

  void Emit(Context& context, const Value* leaves) override;
  bool TakesBatches() const override { return store_->TakesBatches(); }
  void AddBatch(Context& context, const EmitBatch& batch) override;
  bool TakesRepeats() const override { return store_->TakesRepeats(); }
  void AddRepeated(Context& context, const Value* leaves, uint64_t times) override;

  // Once its own store has `local_memory` bytes, emits with other keys go to `partitions`, each by
  // the hash of its key. Their number is a power of two. The table's kind must aggregate.
  void OverflowInto(std::vector<TableShare*> partitions, size_t local_memory);
  // `key` is padded, as those in a store are.
  static size_t PartitionOf(std::string_view key, size_t partitions);

 private:
  friend class Shard;

  KeyedStore& keyed_store() const { return static_cast<KeyedStore&>(*store_); }
  void NewStore();
  bool HasRoom() const;
  void Scatter(KeyedEmits emits);
  void KeepLimit();
  void Measure();
  Status Spill();
  Contents Take();

  TableStore* store_ = nullptr;             // That of `items_`.
  size_t memory_ = 0;                       // As last measured.
  std::shared_ptr<SharedLookups> lookups_;  // If another table of the shard has indices like these.
  std::vector<TableShare*> partitions_;
  size_t local_memory_ = 0;
  size_t local_emits_ = 0;  // That the store has taken in batches, since it was empty.
  bool has_rare_keys_ = false;
  size_t batches_to_pass_ = 0;  // That go straight to the partitions.
  std::shared_ptr<StoreItems> items_;
  Shard& shard_;
  const ResultTable table_;
  size_t number_;
  std::vector<std::shared_ptr<const Run>> spilled_;
};

// Aligned so that no two threads write to one cache line.
class alignas(64) Shard {
 public:
  // With `overflow`, which must outlive this, stores are flushed to it and not spilled.
  Shard(size_t limit, const std::string& temp_dir, StateLineWriter* overflow)
      : limit_(limit), temp_dir_(temp_dir), spill_(temp_dir), overflow_(overflow) {}

  void set_limit(size_t limit) { limit_ = limit; }

  TableShare& AddTable(const ResultTable& table);
  TableShare& share(size_t table) { return shares_[table]; }

  // Whoever emits holds it, if another thread may use the shard.
  std::mutex& mutex() { return mutex_; }

  // As in TableStore.
  Status EndBlock();

  // Empties the shard, and gives the contents of each table. It takes the lock.
  std::vector<TableShare::Contents> Take();

 private:
  friend class TableShare;

  Status KeepLimit();

  std::mutex mutex_;
  std::deque<TableShare> shares_;
  size_t memory_ = 0;
  size_t limit_;
  std::string temp_dir_;
  SpillFile spill_;
  StateLineWriter* overflow_;
};

}  // namespace szl
