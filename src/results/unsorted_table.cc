#include "results/unsorted_table.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <random>
#include <utility>

#include "os/thread.h"
#include "results/shard.h"
#include "results/sorting/sorted_items.h"
#include "tables/stores/keyed_store.h"

namespace szl {
namespace {

// A thread takes so many at a time.
constexpr size_t kSlotsPerSpan = 4096;

const KeyedStore& KeyedStoreOf(const DrainedStore& drained) {
  return static_cast<const KeyedStore&>(drained.items->store());
}

// Some items of a store that has not been sorted.
class SlotItems : public ItemArray {
 public:
  SlotItems(const KeyedStore& store, const SzlTabWriter& writer, std::vector<size_t> slots)
      : slots_(std::move(slots)), store_(store), natural_keys_(writer.type().indices) {}

  size_t size() const override { return slots_.size(); }
  bool has_distinct_keys() const override { return true; }

  std::string_view key(size_t item) const override {
    const std::string_view key = store_.key(slots_[item]);
    return natural_keys_.is_needed() ? natural_keys_.Encode(key) : key;
  }
  std::string_view order(size_t /*item*/, std::string& /*scratch*/) const override { return {}; }
  std::string_view state(size_t item, std::string& scratch) const override {
    scratch.clear();
    store_.Flush(slots_[item], scratch);
    return scratch;
  }
  bool AppendRows(size_t item, SzlResults& rows) const override {
    store_.Results(slots_[item], rows);
    return true;
  }
  bool PutAggregate(size_t item, size_t aggregate, SzlEncoder out) const override {
    return store_.PutAggregate(slots_[item], aggregate, out);
  }
  bool MergeInto(size_t item, SzlTabEntry& entry) const override {
    return store_.MergeInto(slots_[item], entry);
  }

 protected:
  std::vector<size_t> slots_;

 private:
  const KeyedStore& store_;
  mutable NaturalKeys natural_keys_;
};

// The same in the order of their keys, of which it has copies.
class SortedSlotItems final : public SlotItems {
 public:
  SortedSlotItems(const KeyedStore& store, const SzlTabWriter& writer, std::vector<size_t> slots)
      : SlotItems(store, writer, std::move(slots)) {
    for (size_t i = 0; i < slots_.size(); ++i) {
      keys_.Add({.key = SlotItems::key(i),
                 .state = {reinterpret_cast<const char*>(&slots_[i]), sizeof(size_t)}});
    }
    keys_.Sort();
    for (size_t i = 0; i < slots_.size(); ++i) slots_[i] = LoadWord<size_t>(keys_[i].state.data());
  }

  std::string_view key(size_t item) const override { return keys_.key(item); }
  size_t Memory() const { return keys_.Memory(); }

 private:
  SortedItems keys_;
};

}  // namespace

class UnsortedTable::LazyRun final : public Run {
 public:
  LazyRun(std::shared_ptr<UnsortedTable> table, size_t store)
      : table_(std::move(table)), store_(store) {}

  UnsortedTable* table() const { return table_.get(); }

  Result<ItemSpan> Read(uint64_t& cursor) const override {
    if (cursor == 0) table_->SortAll();
    const std::shared_ptr<const Run>& run = table_->runs_[store_];
    return run == nullptr ? ItemSpan() : run->Read(cursor);
  }
  size_t largest_buffer() const override { return 0; }

 private:
  std::shared_ptr<UnsortedTable> table_;
  size_t store_;
};

std::vector<std::shared_ptr<const Run>> UnsortedTable::RunsOf(
    std::shared_ptr<const SzlTabWriter> writer, std::vector<DrainedStore> own,
    std::vector<DrainedStore> partitions, int threads) {
  const auto table = std::make_shared<UnsortedTable>();
  table->writer_ = std::move(writer);
  table->threads_ = threads;
  table->own_count_ = own.size();
  table->stores_ = std::move(own);
  std::ranges::move(partitions, std::back_inserter(table->stores_));

  std::vector<std::shared_ptr<const Run>> runs;
  for (size_t store = 0; store < table->stores_.size(); ++store)
    runs.push_back(std::make_shared<LazyRun>(table, store));
  return runs;
}

UnsortedTable* UnsortedTable::Of(const ResultTable& table) {
  const auto table_of = [](const std::shared_ptr<const Run>& run) {
    const auto* lazy = dynamic_cast<const LazyRun*>(run.get());
    return lazy == nullptr ? nullptr : lazy->table();
  };
  UnsortedTable* const found = table.runs.empty() ? nullptr : table_of(table.runs[0]);
  if (found == nullptr || table.runs.size() != found->stores_.size() ||
      std::ranges::count(table.runs, found, table_of) != std::ssize(table.runs))
    return nullptr;
  const std::shared_lock lock(found->mutex_);
  return found->runs_.size() < found->stores_.size() ? found : nullptr;
}

void UnsortedTable::SortAll() {
  const std::lock_guard lock(mutex_);
  SortStores(stores_.size());
}

void UnsortedTable::SortStores(size_t count) {
  if (runs_.size() >= count) return;
  // The last are the largest, and so go first.
  std::vector<std::shared_ptr<const Run>> sorted(count - runs_.size());
  std::atomic<size_t> taken = 0;
  OnThreads(static_cast<int>(std::min<size_t>(threads_, sorted.size())), [&] {
    for (size_t i = ++taken; i <= sorted.size(); i = ++taken)
      sorted[sorted.size() - i] = stores_[count - i].Sort(*writer_);
  });
  std::ranges::move(sorted, std::back_inserter(runs_));
}

void UnsortedTable::SetApartSharedKeys() {
  const std::lock_guard lock(mutex_);
  if (!shared_items_.empty() || !runs_.empty()) return;
  shared_items_.resize(stores_.size() - own_count_);
  for (size_t own = 0; own < own_count_; ++own) {
    const KeyedStore& store = KeyedStoreOf(stores_[own]);
    for (size_t item = 0; item < store.size(); ++item) {
      const size_t partition = TableShare::PartitionOf(store.key(item), shared_items_.size());
      if (const auto same = KeyedStoreOf(stores_[own_count_ + partition]).FindItem(store.key(item)))
        shared_items_[partition].push_back(*same);
    }
  }
  for (std::vector<size_t>& shared : shared_items_) {
    std::ranges::sort(shared);
    shared.erase(std::unique(shared.begin(), shared.end()), shared.end());
  }
  SortStores(own_count_);
}

UnsortedTable::Pass::Pass(UnsortedTable& table) : table_(table) {
  table_.SetApartSharedKeys();
  lock_ = std::shared_lock(table_.mutex_);
  // Another thread may have had all the stores sorted by now.
  std::ranges::copy_if(table_.runs_, std::back_inserter(runs_),
                       [](const auto& run) { return run != nullptr; });
  for (size_t store = table_.runs_.size(); store < table_.stores_.size(); ++store) {
    for (size_t slot = 0; slot < KeyedStoreOf(table_.stores_[store]).size(); slot += kSlotsPerSpan)
      spans_.emplace_back(store, slot);
    const std::vector<size_t>& shared = table_.shared_items_[store - table_.own_count_];
    if (shared.empty()) continue;
    const auto items = std::make_shared<SortedSlotItems>(KeyedStoreOf(table_.stores_[store]),
                                                         *table_.writer_, shared);
    runs_.push_back(MemoryRun(items, items->Memory(), *table_.writer_));
  }
  std::shuffle(spans_.begin(), spans_.end(), std::minstd_rand());
}

ItemSpan UnsortedTable::Pass::Next() {
  const auto [number, begin] = spans_.back();
  spans_.pop_back();
  const KeyedStore& store = KeyedStoreOf(table_.stores_[number]);
  const std::vector<size_t>& shared = table_.shared_items_[number - table_.own_count_];
  const size_t end = std::min(begin + kSlotsPerSpan, store.size());
  std::vector<size_t> slots;
  slots.reserve(end - begin);
  auto next_shared = std::ranges::lower_bound(shared, begin);
  for (size_t slot = begin; slot < end; ++slot) {
    if (next_shared != shared.end() && *next_shared == slot) {
      ++next_shared;
    } else {
      slots.push_back(slot);
    }
  }
  const size_t size = slots.size();
  return {std::make_shared<SlotItems>(store, *table_.writer_, std::move(slots)), 0, size};
}

}  // namespace szl
