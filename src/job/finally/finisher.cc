#include "job/finally/finisher.h"

#include <algorithm>
#include <deque>

#include "check/front_end.h"
#include "job/finally/independent_walk.h"
#include "job/finally/sieve.h"
#include "job/worker.h"
#include "os/thread.h"

namespace szl {
namespace {

JobFailure OutputFailure(const Status& status) {
  return JobFailure::Of(JobFailure::Code::kOutput, status);
}

// The merged tables may use the whole memory limit, so the blocks' tables get a quarter more.
JobOptions OptionsOfBlocks(const JobOptions& job, int threads) {
  JobOptions options = {.table_uses = job.table_uses,
                        .resources = job.resources,
                        .heap_limit = job.heap_limit,
                        .seed = job.seed,
                        .wraps_totals = job.wraps_totals,
                        .max_undefined_records = job.max_undefined_records};
  options.resources.threads = threads;
  options.resources.memory_limit /= 4;
  return options;
}

const ResultTable* TableNamed(const Results& results, std::string_view name) {
  const auto found = std::ranges::find(results.tables, name, &ResultTable::name);
  return found == results.tables.end() ? nullptr : &*found;
}

bool HasSeveralSlices(const ResultTable& table) {
  Slicer slicer(table);
  return slicer.Next().ok() && !slicer.done();
}

}  // namespace

// Workers with tables of their own. Their first failure stops them all.
class Finisher::Crew {
 public:
  Crew(Finisher& finisher, int threads, const Replay& replay)
      : options_(OptionsOfBlocks(finisher.options_, threads)),
        sequencer_(
            [this, &replay](const Transcript& transcript) {
              if (!(failure_ = replay(transcript))) return true;
              for (Worker& worker : workers_) worker.Interrupt();
              return false;
            },
            /*max_held_bytes=*/std::min(size_t{16} << 20, options_.resources.memory_limit)),
        tables_(options_, finisher.streamed_, /*quota=*/std::nullopt),
        shared_{finisher.program_, options_, tables_, sequencer_} {
    for (int i = 0; i < threads && !failure_; ++i) {
      Worker& worker = workers_.emplace_back(shared_, i);
      enlisted_.push_back(finisher.interrupter_.Enlist(worker.machine()));
      worker.Initialize(/*counts_statics=*/false);
    }
  }

  const JobOptions& options() const { return options_; }
  const std::optional<JobFailure>& failure() const { return failure_; }
  std::deque<Worker>& workers() { return workers_; }
  Result<Results> Drain() { return tables_.Drain(); }

  // Each slice is to the workers what a block of records is.
  void RunInSlices(const IndependentWalk& walk, const Rows& rows, KeyOrder order) {
    if (failure_) return;
    std::vector<std::unique_ptr<BlockReaders>> readers;
    for (int i = 0; i < walk.threads; ++i) readers.push_back(walk.NewReaders(rows));
    SliceDealer slices(rows.source(), order);
    OnDeepThreads(walk.threads, [&](int number) {
      while (std::optional<SliceDealer::Dealt> dealt = slices.Next()) {
        (*readers[number])[walk.walked].WalkOnly(std::move(dealt->slice));
        if (!workers_[number].RunFinallyOnSlice(walk.block, readers[number]->all(), dealt->number))
          return;
      }
    });
  }

 private:
  const JobOptions options_;
  std::optional<JobFailure> failure_;
  Sequencer sequencer_;
  JobTables tables_;
  Worker::Shared shared_;
  std::deque<Worker> workers_;
  std::vector<std::shared_ptr<void>> enlisted_;
};

// One run of all the blocks.
class Finisher::Pass {
 public:
  Pass(Finisher& finisher, Results& results, const Replay& replay)
      : finisher_(finisher), results_(results), replay_(replay), alone_(finisher, 1, replay) {}

  std::optional<JobFailure> Run(UndefinedTally& undefined) {
    // The first merge also gives the tables the types that the program has for them.
    std::optional<JobFailure> failure = MergeEmits(alone_);
    for (size_t i = 0; i < tree_.finally_blocks.size() && !failure; ++i) failure = RunBlock(i);
    if (failure) return failure;
    undefined.Merge(alone_.workers()[0].undefined());
    finisher_.notices_ = notices_;
    return std::nullopt;
  }

 private:
  std::optional<JobFailure> RunBlock(size_t block) {
    std::vector<const ResultTable*> tables(program_.tables().size());
    for (const size_t table : tree_.finally_blocks[block].reads) {
      const ResultTable& found = *(tables[table] = TableNamed(results_, NameOf(table)));
      // A row's place in a quantile says which it is, so no other parameter will do.
      if (const Status same = CheckSameType(found, *TableNamed(declared_, found.name));
          !same.ok() && found.writer->type().kind == "quantile")
        return OutputFailure(same);
    }
    ResultOptions resources = alone_.options().resources;
    resources.threads = finisher_.options_.resources.threads;
    // Undefined values are reported in the order of the rows, and count once for the whole block.
    if (const std::optional<size_t> walked = IndependentWalkOf(tree_, tree_.finally_blocks[block]);
        walked && !program_.options().ignore_undefs) {
      if (Result<Rows> rows = Rows::Ranked(*tables[*walked], {}, UnsetFields::kFlagged, resources);
          rows.ok()) {
        return RunWalk({program_, alone_.options(), finisher_.interrupter_, block, *walked, tables,
                        EmittedTables(block), MergeThreads(resources)},
                       *rows);
      }
    }
    return RunAlone(block, BlockReaders(tables, resources));
  }

  std::optional<JobFailure> RunWalk(const IndependentWalk& walk, const Rows& rows) {
    const auto is_sensitive = [](const std::shared_ptr<const SzlTabWriter>& table) {
      return table != nullptr && (table->DependsOnOrder() || table->Samples());
    };
    const auto ignores_order = [&](size_t table) {
      return walk.emitted[table] != nullptr && !KeepsInputOrder(*walk.emitted[table]);
    };
    const bool may_share = std::ranges::none_of(walk.emitted, is_sensitive);
    if (rows.is_unsorted() && may_share &&
        std::ranges::all_of(tree_.finally_blocks[walk.block].emits_to, ignores_order)) {
      // It writes nothing. After a failure, a run in order finds the first.
      Crew crew(finisher_, walk.threads, replay_);
      crew.RunInSlices(walk, rows, KeyOrder::kAny);
      if (!crew.failure()) return MergeEmits(crew);
    } else if (rows.is_unsorted()) {
      if (const std::optional<Rows> marked = Sieve(walk, rows, notices_))
        return RunAlone(walk.block, *walk.NewReaders(*marked));
    }
    if (walk.threads == 1 || !may_share || !rows.has_whole_slices() ||
        !HasSeveralSlices(rows.source()))
      return RunAlone(walk.block, *walk.NewReaders(rows));
    Crew crew(finisher_, walk.threads, replay_);
    crew.RunInSlices(walk, rows, KeyOrder::kAscending);
    return MergeEmits(crew);
  }

  std::optional<JobFailure> RunAlone(size_t block, const BlockReaders& readers) {
    alone_.workers()[0].RunFinally(block, readers.all());
    return MergeEmits(alone_);
  }

  std::optional<JobFailure> MergeEmits(Crew& crew) {
    if (crew.failure()) return crew.failure();
    for (Worker& worker : crew.workers()) notices_.Merge(worker.notices());
    const Status merged = Merge(crew.Drain());
    return merged.ok() ? std::nullopt : std::optional(OutputFailure(merged));
  }

  Status Merge(Result<Results> emitted) {
    SZL_ASSIGN_OR_RETURN(declared_, std::move(emitted));
    Lineage lineage = results_.lineage;
    SZL_ASSIGN_OR_RETURN(results_, MergeResults(results_, declared_, finisher_.options_.resources));
    results_.lineage = std::move(lineage);
    for (const ResultTable& table : declared_.tables) {
      const ResultTable& merged = *TableNamed(results_, table.name);
      const SzlTableType& type = table.writer->type();
      if (merged.writer->type().element != type.element ||
          !std::ranges::equal(merged.writer->type().indices, type.indices, {}, &SzlField::type,
                              &SzlField::type))
        return CheckSameType(merged, table);
    }
    return {};
  }

  std::vector<std::shared_ptr<const SzlTabWriter>> EmittedTables(size_t block) const {
    std::vector<std::shared_ptr<const SzlTabWriter>> writers(program_.tables().size());
    for (const size_t table : tree_.finally_blocks[block].emits_to) {
      if (const ResultTable* kept = TableNamed(declared_, NameOf(table)))
        writers[table] = kept->writer;
    }
    return writers;
  }

  const std::string& NameOf(size_t table) const { return program_.tables()[table].name; }

  Finisher& finisher_;
  const Program& program_ = finisher_.program_;
  const tree::Program& tree_ = program_.checked().tree;
  Results& results_;
  const Replay& replay_;
  Crew alone_;
  Results declared_;  // What was last emitted, in tables of the program's own types.
  Notices notices_;
};

std::optional<JobFailure> Finisher::Run(Results& results, const Replay& replay,
                                        UndefinedTally& undefined) {
  if (!program_.checked().tree.finally_blocks.empty()) {
    std::optional<JobFailure> failure;
    const auto run = [&] {
      try {
        failure = Pass(*this, results, replay).Run(undefined);
      } catch (const std::bad_alloc&) {
        failure = JobFailure::Of(JobFailure::Code::kRun, Error("out of memory"));
      } catch (const std::exception& error) {  // From a plugin's table.
        failure = JobFailure::Of(JobFailure::Code::kRun,
                                 Error("an exception was thrown: {}", error.what()));
      }
    };
    Result<Thread> thread = Thread::Start(run, DeepStackSize(1));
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

}  // namespace szl
