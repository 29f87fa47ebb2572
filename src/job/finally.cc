#include "job/finally.h"

#include <algorithm>
#include <deque>

#include "check/front_end.h"
#include "job/worker.h"
#include "os/thread.h"
#include "results/table_reader.h"

namespace szl {

std::optional<JobFailure> Finisher::Run(Results& results, const Replay& replay,
                                        UndefinedTally& undefined) {
  if (!program_.checked().tree.finally_blocks.empty()) {
    std::optional<JobFailure> failure;
    Result<Thread> thread =
        Thread::Start([&] { failure = RunBlocks(results, replay, undefined); }, DeepStackSize(1));
    if (!thread.ok()) return JobFailure::Of(JobFailure::Code::kRun, thread.status());
    thread->Join();
    if (failure) return failure;
  }
  const std::span<const TableDeclaration> declared = program_.tables();
  std::erase_if(results.tables, [&](const ResultTable& table) {
    const size_t index =
        std::ranges::find(declared, table.name, &TableDeclaration::name) - declared.begin();
    return index < declared.size() && options_.table_uses[index] != TableUse::kAggregate;
  });
  return std::nullopt;
}

std::optional<JobFailure> Finisher::RunBlocks(Results& results, const Replay& replay,
                                              UndefinedTally& undefined) {
  // The merged tables may use the whole memory limit, so the blocks' tables get a quarter more.
  JobOptions options = {.table_uses = options_.table_uses,
                        .resources = options_.resources,
                        .heap_limit = options_.heap_limit,
                        .seed = options_.seed,
                        .wraps_totals = options_.wraps_totals,
                        .max_undefined_records = options_.max_undefined_records};
  options.resources.threads = 1;
  options.resources.memory_limit /= 4;
  std::optional<JobFailure> failure;
  Sequencer sequencer([&](const Transcript& transcript) { return !(failure = replay(transcript)); },
                      0);
  JobTables tables(options, streamed_, /*quota=*/std::nullopt);
  Worker::Shared shared = {program_, options, tables, sequencer};
  Worker worker(shared, 0);
  SetWorker(&worker);
  const std::shared_ptr<void> forget_worker(nullptr, [this](void*) { SetWorker(nullptr); });
  if (!worker.Initialize(/*counts_statics=*/false)) return failure;

  // The first merge also gives the tables the types that the program has for them.
  Results own;
  const auto merge_emits = [&]() -> Status {
    SZL_ASSIGN_OR_RETURN(own, tables.Drain());
    Lineage lineage = results.lineage;
    SZL_ASSIGN_OR_RETURN(results, MergeResults(results, own, options_.resources));
    results.lineage = std::move(lineage);
    for (const ResultTable& table : own.tables) {
      const ResultTable& merged =
          *std::ranges::find(results.tables, table.name, &ResultTable::name);
      const SzlTableType& declared = table.writer->type();
      if (merged.writer->type().element != declared.element ||
          !std::ranges::equal(merged.writer->type().indices, declared.indices, {}, &SzlField::type,
                              &SzlField::type))
        return CheckSameType(merged, table);
    }
    return {};
  };
  const auto output_failure = [](const Status& status) {
    return JobFailure::Of(JobFailure::Code::kOutput, status);
  };
  if (const Status merged = merge_emits(); !merged.ok()) return output_failure(merged);

  const auto& blocks = program_.checked().tree.finally_blocks;
  for (size_t i = 0; i < blocks.size(); ++i) {
    std::deque<TableReader> owned;
    std::vector<TableReader*> readers(program_.tables().size());
    for (const size_t table : blocks[i].reads) {
      const auto found =
          std::ranges::find(results.tables, program_.tables()[table].name, &ResultTable::name);
      // A row's place in a quantile says which it is, so no other parameter will do.
      const ResultTable& declared = *std::ranges::find(own.tables, found->name, &ResultTable::name);
      if (const Status same = CheckSameType(*found, declared);
          !same.ok() && found->writer->type().kind == "quantile")
        return output_failure(same);
      ResultOptions share = options_.resources;
      share.memory_limit = options.resources.memory_limit / blocks[i].reads.size();
      readers[table] = &owned.emplace_back(*found, share);
    }
    if (!worker.RunFinally(i, readers)) return failure;
    if (const Status merged = merge_emits(); !merged.ok()) return output_failure(merged);
  }
  undefined.Merge(worker.undefined());
  notices_ = worker.notices();
  return std::nullopt;
}

void Finisher::SetWorker(Worker* worker) {
  const std::lock_guard lock(mutex_);
  worker_ = worker;
  if (worker_ != nullptr && is_interrupted_) worker_->Interrupt();
}

void Finisher::Interrupt() {
  const std::lock_guard lock(mutex_);
  is_interrupted_ = true;
  if (worker_ != nullptr) worker_->Interrupt();
}

}  // namespace szl
