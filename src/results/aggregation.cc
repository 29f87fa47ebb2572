#include "results/aggregation.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "os/thread.h"
#include "results/unsorted_table.h"

namespace szl {
namespace {

// Less than this is sorted sooner than a thread starts.
constexpr size_t kLeastParallelSort = 1 << 20;

// Fewer are sorted in a millisecond.
constexpr size_t kFewestUnsortedKeys = 8192;

// What the workers' own stores of a partitioned table may take, each and together.
constexpr size_t kMaxLocalMemory = size_t{4} << 20;
constexpr size_t kAllLocalMemory = size_t{32} << 20;

}  // namespace

Aggregation::Aggregation(int workers, const ResultOptions& options, StateLineWriter* overflow)
    : options_(WithDefaults(options)), workers_(workers) {
  options_.threads = MergeThreads(options_);
  // Each worker also holds a block of input, and buffers.
  constexpr size_t kWorkerOverhead = size_t{512} << 10;
  options_.memory_limit -= std::min(options_.memory_limit / 2, (workers_ - 1) * kWorkerOverhead);
  const size_t partitions =
      workers == 1 ? 0 : std::min(std::bit_ceil(2 * workers_), TableShare::kMaxPartitions);
  for (size_t i = 0; i < workers_ + partitions; ++i) {
    const size_t limit = options_.memory_limit / (i < workers_ ? workers_ : 2 * partitions);
    shards_.push_back(std::make_unique<Shard>(limit, options_.temp_dir, overflow));
  }
}

Aggregation::~Aggregation() = default;

size_t Aggregation::AddTable(const ResultTable& table) {
  const size_t number = tables_.size();
  tables_.push_back(table);
  std::vector<TableShare*> partitions;
  for (size_t i = 0; i < shards_.size(); ++i) {
    TableShare& share = shards_[i]->AddTable(table);
    if (i >= workers_) partitions.push_back(&share);
  }

  const SzlTabWriter& writer = *table.writer;
  if (partitions.empty() || writer.type().indices.empty() || !writer.Aggregates() ||
      writer.DependsOnOrder()) {
    return number;
  }
  const size_t limit = options_.memory_limit / workers_ / 2;  // The other half is the partitions'.
  const size_t local_memory = std::min({kMaxLocalMemory, kAllLocalMemory / workers_, limit / 4});
  for (size_t i = 0; i < workers_; ++i) {
    shards_[i]->set_limit(limit);
    shards_[i]->share(number).OverflowInto(partitions, local_memory);
  }
  return number;
}

Sink& Aggregation::sink(int worker, size_t table) { return shards_[worker]->share(table); }

std::mutex& Aggregation::mutex(int worker) { return shards_[worker]->mutex(); }

Status Aggregation::EndBlock(int worker) { return shards_[worker]->EndBlock(); }

Result<Results> Aggregation::Drain() {
  std::vector<std::vector<TableShare::Contents>> parts(tables_.size());  // Each by shard.
  for (const auto& shard : shards_) {
    for (size_t table = 0; TableShare::Contents & part : shard->Take())
      parts[table++].push_back(std::move(part));
  }

  Results results{tables_, options_.threads};
  std::vector<std::pair<TableShare::Contents*, const SzlTabWriter*>> to_sort;
  size_t memory = 0;
  for (size_t table = 0; table < tables_.size(); ++table) {
    results.tables[table].runs = LeaveUnsorted(tables_[table], parts[table]);
    for (TableShare::Contents& part : parts[table]) {
      to_sort.emplace_back(&part, tables_[table].writer.get());
      memory += part.rest.memory;
    }
  }
  std::atomic<size_t> next = 0;
  OnThreads(memory < kLeastParallelSort ? 1 : options_.threads, [&] {
    for (size_t i = next++; i < to_sort.size(); i = next++) {
      const auto [part, writer] = to_sort[i];
      if (auto run = part->rest.Sort(*writer)) part->runs.push_back(std::move(run));
    }
  });
  for (size_t table = 0; table < tables_.size(); ++table) {
    for (TableShare::Contents& part : parts[table])
      std::ranges::move(part.runs, std::back_inserter(results.tables[table].runs));
  }
  parts.clear();
  SZL_RETURN_IF_ERROR(LimitFanIn(results.tables, options_));
  return results;
}

// Takes the parts if they are all in memory, and many of their keys need no merging.
std::vector<std::shared_ptr<const Run>> Aggregation::LeaveUnsorted(
    const ResultTable& table, std::vector<TableShare::Contents>& parts) const {
  if (!table.writer->Aggregates()) return {};
  std::vector<DrainedStore> own;
  std::vector<DrainedStore> partitions;  // A lone worker's store is as good as one.
  size_t lone_keys = 0;
  for (size_t shard = 0; shard < parts.size(); ++shard) {
    if (!parts[shard].runs.empty()) return {};
    const bool is_own = shard < workers_ && workers_ > 1;
    (is_own ? own : partitions).push_back(parts[shard].rest);
    if (!is_own) lone_keys += parts[shard].rest.items->size();
  }
  if (lone_keys < kFewestUnsortedKeys) return {};
  parts.clear();
  return UnsortedTable::RunsOf(table.writer, std::move(own), std::move(partitions),
                               options_.threads);
}

}  // namespace szl
