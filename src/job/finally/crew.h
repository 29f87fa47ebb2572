// What the ways of running a `finally` block share.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "engine/machine.h"
#include "job/options.h"
#include "results/table_reader.h"

namespace szl {

// The machines that are at work, so that any thread can stop them.
class Interrupter {
 public:
  // Until the result goes.
  [[nodiscard]] std::shared_ptr<void> Enlist(Machine& machine);

  // Makes them fail soon, and all that are enlisted later too.
  void Interrupt();

 private:
  std::mutex mutex_;
  std::set<Machine*> machines_;
  bool is_interrupted_ = false;
};

// One thread's readers of the tables that a block reads.
class BlockReaders {
 public:
  // `tables` has an entry for each of Program::tables(), which is null if the block does not read
  // it.
  BlockReaders(std::span<const ResultTable* const> tables, const ResultOptions& options);

  void Add(size_t table, const Rows& rows) { readers_[table] = &owned_.emplace_back(rows); }

  std::span<TableReader* const> all() const { return readers_; }
  TableReader& operator[](size_t table) const { return *readers_[table]; }

 private:
  std::deque<TableReader> owned_;
  std::vector<TableReader*> readers_;
};

// A block that job/finally/independent_walk.h accepts.
struct IndependentWalk {
  // Readers that walk `rows`, and have looked up the other tables. Only one thread at a time may
  // read a state, so they must be made before any thread starts.
  std::unique_ptr<BlockReaders> NewReaders(const Rows& rows) const;

  const Program& program;
  const JobOptions& options;
  Interrupter& interrupter;
  size_t block;
  size_t walked;
  std::vector<const ResultTable*> tables;  // As BlockReaders takes them.
  // For each of Program::tables(). Null unless the block emits to it and it is among the results.
  std::vector<std::shared_ptr<const SzlTabWriter>> emitted;
  int threads;
};

// Calls `work` with 0 on this thread, and with each other number on a thread that has a stack fit
// for a program, if that can be started. `work` must not throw.
void OnDeepThreads(int threads, const std::function<void(int number)>& work);

}  // namespace szl
