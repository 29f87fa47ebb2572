#include "results/shard.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "results/storage/state_line_writer.h"
#include "runtime/fatal.h"
#include "tables/kinds/rows.h"

namespace szl {

TableShare::TableShare(Shard& shard, const ResultTable& table, size_t number)
    : shard_(shard), table_(table), number_(number) {
  NewStore();
}

void TableShare::NewStore() {
  items_ = std::make_shared<StoreItems>(table_.writer);
  store_ = &items_->store();
  if (lookups_) keyed_store().Share(lookups_.get());
}

void TableShare::Emit(Context& context, const Value* leaves) {
  KeepLimit();
  store_->Emit(context, leaves);
}

void TableShare::AddRepeated(Context& context, const Value* leaves, uint64_t times) {
  KeepLimit();
  store_->AddRepeated(context, leaves, times);
}

void TableShare::AddBatch(Context& context, const EmitBatch& batch) {
  KeepLimit();
  if (HasRoom()) {
    local_emits_ = batch.count + (store_->size() == 0 ? 0 : local_emits_);
    store_->AddBatch(context, batch);
    // Among a quarter of a million keys or more, the first few thousand emits seldom repeat one.
    constexpr size_t kKeysToJudge = 8192;
    has_rare_keys_ = store_->size() >= kKeysToJudge && 64 * local_emits_ < 65 * store_->size();
    return;
  }
  // The keys that came first are mostly the frequent ones, over which the workers would contend. If
  // few emits have them, looking is not worth its time.
  constexpr size_t kBatchesBetweenTrials = 32;
  KeyedEmits emits = keyed_store().EncodeKeys(context, batch);
  if (batches_to_pass_ != 0) {
    --batches_to_pass_;
  } else {
    emits = keyed_store().AddKnown(emits);
    local_emits_ += batch.count - emits.keys.size();
    if (3 * emits.keys.size() > 2 * batch.count) batches_to_pass_ = kBatchesBetweenTrials;
  }
  Scatter(emits);
}

// A store whose keys come again and again may be nearly complete, and so gets more room. One whose
// keys are all rare saves nothing, and each of them will have to be merged with a partition's.
bool TableShare::HasRoom() const {
  const bool keys_repeat = local_emits_ > 8 * store_->size();
  if (partitions_.empty() || store_->size() == 0) return true;
  if (has_rare_keys_ && !keys_repeat) return false;
  return memory_ <= (keys_repeat ? 4 : 1) * local_memory_;
}

void TableShare::OverflowInto(std::vector<TableShare*> partitions, size_t local_memory) {
  partitions_ = std::move(partitions);
  local_memory_ = local_memory;
}

size_t TableShare::PartitionOf(std::string_view key, size_t partitions) {
  return KeyTable::SpareBits(HashPaddedKey(key)) & (partitions - 1);
}

// A counting sort by partition, so that each lock is taken once.
void TableShare::Scatter(KeyedEmits emits) {
  std::array<uint8_t, EmitBatch::kMaxCount> partition_of;
  std::array<uint16_t, kMaxPartitions + 1> starts = {};
  const size_t mask = partitions_.size() - 1;
  for (size_t i = 0; i < emits.keys.size(); ++i) {
    partition_of[i] = KeyTable::SpareBits(emits.keys.hashes[i]) & mask;
    ++starts[partition_of[i] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  std::array<std::string_view, EmitBatch::kMaxCount> keys;
  std::array<uint64_t, EmitBatch::kMaxCount> hashes;
  std::array<const Value*, EmitBatch::kMaxCount> rows;
  auto next = starts;
  for (size_t i = 0; i < emits.keys.size(); ++i) {
    const size_t place = next[partition_of[i]]++;
    keys[place] = emits.keys.keys[i];
    hashes[place] = emits.keys.hashes[i];
    rows[place] = emits.rows[i];
  }

  // A partition that is busy is left for a second round.
  for (const bool must_wait : {false, true}) {
    for (size_t i = 0; i <= mask; ++i) {
      const size_t count = next[i] - starts[i];
      if (count == 0) continue;
      TableShare& partition = *partitions_[i];
      std::unique_lock lock(partition.shard_.mutex(), std::try_to_lock);
      if (!lock && !must_wait) continue;
      if (!lock) lock.lock();
      partition.keyed_store().Add({{{&keys[starts[i]], count}, &hashes[starts[i]]},
                                   {&rows[starts[i]], count},
                                   emits.order});
      partition.KeepLimit();
      next[i] = starts[i];
    }
  }
}

void TableShare::KeepLimit() {
  if (store_->Memory() == memory_) return;
  Measure();
  if (const Status status = shard_.KeepLimit(); !status.ok()) throw FatalError{status.message()};
}

void TableShare::Measure() {
  shard_.memory_ -= memory_;
  memory_ = store_->Memory();
  shard_.memory_ += memory_;
}

Status TableShare::Spill() {
  store_->Sort();
  const ResultTable part{table_.name, table_.writer, {MemoryRun(items_, memory_, *table_.writer)}};
  Status status;
  if (shard_.overflow_ != nullptr) {
    status = shard_.overflow_->WriteTable(part, number_, /*threads=*/1);
  } else if (store_->size() > 0) {
    auto run = shard_.spill_.Spill(part, /*threads=*/1);
    status = run.status();
    if (run.ok()) spilled_.push_back(*std::move(run));
  }
  store_->Clear();
  Measure();
  return status;
}

TableShare::Contents TableShare::Take() {
  Measure();
  Contents contents = {std::exchange(spilled_, {}), {items_, memory_}};
  NewStore();
  Measure();
  return contents;
}

TableShare& Shard::AddTable(const ResultTable& table) {
  TableShare& added = shares_.emplace_back(*this, table, shares_.size());
  const auto key_types = [](const TableShare& share) {
    return share.TakesBatches() ? LeafTypes(KeyFields(share.table_.writer->type()))
                                : std::vector<SzlType>();
  };
  const std::vector<SzlType> types = key_types(added);
  TableShare& first = *std::ranges::find(shares_, types, key_types);
  if (types.empty() || &first == &added) return added;
  if (!first.lookups_) first.lookups_ = std::make_shared<SharedLookups>(types);
  added.lookups_ = first.lookups_;
  for (const TableShare* share : {&first, &added}) share->keyed_store().Share(first.lookups_.get());
  return added;
}

Status Shard::EndBlock() {
  for (TableShare& share : shares_) {
    share.store_->EndBlock();
    share.Measure();
  }
  return KeepLimit();
}

// Spills the largest first, so that small tables beside a large one stay whole. It frees half of
// the limit, so that the next spill is not soon.
Status Shard::KeepLimit() {
  if (memory_ <= limit_) return {};
  for (size_t i = 0; i < shares_.size() && memory_ > limit_ / 2; ++i) {
    SZL_RETURN_IF_ERROR(std::ranges::max_element(shares_, {}, &TableShare::memory_)->Spill());
  }
  return {};
}

std::vector<TableShare::Contents> Shard::Take() {
  const std::lock_guard lock(mutex_);
  std::vector<TableShare::Contents> contents;
  for (TableShare& share : shares_) contents.push_back(share.Take());
  // The file goes when the runs that were taken do.
  spill_ = SpillFile(temp_dir_);
  return contents;
}

}  // namespace szl
