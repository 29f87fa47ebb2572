#include "job/finally/crew.h"

#include <algorithm>

#include "os/thread.h"

namespace szl {

std::shared_ptr<void> Interrupter::Enlist(Machine& machine) {
  const std::lock_guard lock(mutex_);
  machines_.insert(&machine);
  if (is_interrupted_) machine.Interrupt();
  return {nullptr, [this, &machine](void*) {
            const std::lock_guard later_lock(mutex_);
            machines_.erase(&machine);
          }};
}

void Interrupter::Interrupt() {
  const std::lock_guard lock(mutex_);
  is_interrupted_ = true;
  for (Machine* machine : machines_) machine->Interrupt();
}

BlockReaders::BlockReaders(std::span<const ResultTable* const> tables,
                           const ResultOptions& options) {
  ResultOptions share = options;
  share.memory_limit /= std::max<size_t>(tables.size() - std::ranges::count(tables, nullptr), 1);
  for (const ResultTable* table : tables)
    readers_.push_back(table == nullptr ? nullptr : &owned_.emplace_back(*table, share));
}

std::unique_ptr<BlockReaders> IndependentWalk::NewReaders(const Rows& rows) const {
  std::vector<const ResultTable*> others = tables;
  others[walked] = nullptr;
  auto readers = std::make_unique<BlockReaders>(others, options.resources);
  for (TableReader* reader : readers->all()) {
    if (reader != nullptr) reader->Find("");
  }
  readers->Add(walked, rows);
  return readers;
}

void OnDeepThreads(int threads, const std::function<void(int number)>& work) {
  std::vector<Thread> started;
  for (int number = 1; number < threads; ++number) {
    Result<Thread> thread =
        Thread::Start([&work, number] { work(number); }, DeepStackSize(threads));
    if (!thread.ok()) break;
    started.push_back(*std::move(thread));
  }
  work(0);
}

}  // namespace szl
