#include "job/finally/sieve.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "results/sorting/best_rows_store.h"
#include "results/sorting/sorted_items.h"

namespace szl {
namespace {

// Copies of some keys' rows. An item's state is its rows, each after its size.
class MarkedRows final : public ItemArray {
 public:
  SortedItems items;

  size_t size() const override { return items.size(); }
  bool has_distinct_keys() const override { return true; }
  std::string_view key(size_t item) const override { return items.key(item); }
  std::string_view order(size_t /*item*/, std::string& /*scratch*/) const override { return {}; }
  std::string_view state(size_t /*item*/, std::string& /*scratch*/) const override { return {}; }

  bool AppendRows(size_t item, SzlResults& rows) const override {
    std::string_view rest = items[item].state;
    while (const std::optional<std::string_view> row = TakeSized(rest))
      rows.AddRow().PutEncoded(*row);
    return true;
  }
};

// What the threads of a trial have found.
class Findings {
 public:
  explicit Findings(size_t memory_limit) : memory_limit_(memory_limit) {}

  // `marked` holds PackedItems.
  void Add(std::string_view marked, uint64_t rows_seen) {
    constexpr size_t kAlwaysWorthIt = 8192;
    const std::lock_guard lock(mutex_);
    while (const std::optional<PackedItem> item = TakeItem(marked)) rows_->items.Add(*item);
    rows_seen_ += rows_seen;
    if (rows_->size() > kAlwaysWorthIt + rows_seen_ / 4 || rows_->items.Memory() > memory_limit_)
      GiveUp();
  }

  void GiveUp() { has_given_up_ = true; }
  bool has_given_up() const { return has_given_up_; }

  std::shared_ptr<const Run> Sort(const SzlTabWriter& writer) {
    rows_->items.Sort();
    return MemoryRun(rows_, rows_->items.Memory(), writer);
  }

 private:
  const size_t memory_limit_;
  std::mutex mutex_;
  const std::shared_ptr<MarkedRows> rows_ = std::make_shared<MarkedRows>();
  uint64_t rows_seen_ = 0;
  std::atomic<bool> has_given_up_ = false;
};

// One thread's part of a trial.
class Trial {
 public:
  Trial(const IndependentWalk& walk, const Rows& rows)
      : walk_(walk),
        readers_(walk.NewReaders(rows)),
        reader_((*readers_)[walk.walked]),
        machine_(walk.program, [this](size_t table, const TableDeclaration&) -> Result<Sink*> {
          return &sinks_.emplace_back(*this, walk_.emitted[table].get());
        }) {
    machine_.context().heap.set_limit(walk.options.heap_limit);
  }

  const Notices& notices() { return machine_.context().notices; }

  void Run(SliceDealer& slices, Findings& findings) try {
    const std::shared_ptr<void> enlisted = walk_.interrupter.Enlist(machine_);
    if (!machine_.Initialize()) return findings.GiveUp();
    while (!findings.has_given_up()) {
      std::optional<SliceDealer::Dealt> dealt = slices.Next();
      if (!dealt) return;
      reader_.WalkOnly(std::move(dealt->slice));
      marked_.clear();
      last_marked_ = UINT64_MAX;
      if (!machine_.RunFinally(walk_.block, readers_->all())) return findings.GiveUp();
      findings.Add(marked_, reader_.position());
    }
  } catch (const std::bad_alloc&) {
    findings.GiveUp();
  }

 private:
  class MarkingSink final : public Sink {
   public:
    MarkingSink(Trial& trial, const SzlTabWriter* table)
        : trial_(trial), best_(table == nullptr ? nullptr : BestRowsFilter::Of(*table)) {}

    void Emit(Context& /*context*/, const Value* leaves) override {
      const RowGroup& group = trial_.reader_.group();
      if (best_ == nullptr || best_->Admits(leaves, group.key())) trial_.Mark(group);
    }

   private:
    Trial& trial_;
    std::unique_ptr<BestRowsFilter> best_;
  };

  void Mark(const RowGroup& group) {
    if (std::exchange(last_marked_, reader_.position()) == reader_.position()) return;
    rows_.clear();
    for (size_t i = 0; i < group.rows().size(); ++i) AppendRecordio(group.rows()[i], rows_);
    PackedItem{.key = group.key(), .state = rows_}.AppendTo(marked_);
  }

  const IndependentWalk& walk_;
  const std::unique_ptr<BlockReaders> readers_;
  TableReader& reader_;
  std::deque<MarkingSink> sinks_;
  Machine machine_;
  std::string marked_;  // In the current slice.
  uint64_t last_marked_ = 0;
  std::string rows_;
};

}  // namespace

std::optional<Rows> Sieve(const IndependentWalk& walk, const Rows& rows, Notices& notices) {
  std::deque<Trial> trials;
  for (int i = 0; i < walk.threads; ++i) trials.emplace_back(walk, rows);
  Findings findings(walk.options.resources.memory_limit);
  SliceDealer slices(rows.source(), KeyOrder::kAny);
  OnDeepThreads(walk.threads, [&](int number) { trials[number].Run(slices, findings); });
  if (findings.has_given_up()) return std::nullopt;

  for (Trial& trial : trials) notices.Merge(trial.notices());
  ResultTable marked = rows.source();
  marked.runs = {findings.Sort(*marked.writer)};
  return Rows(std::move(marked), /*threads=*/1);
}

}  // namespace szl
