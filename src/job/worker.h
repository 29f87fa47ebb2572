#pragma once

#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "engine/machine.h"
#include "input/reader.h"
#include "job/job_tables.h"
#include "job/ordering/recorder.h"
#include "job/reports/undefined_tally.h"

namespace szl {

// One thread of a job: it takes blocks and runs the program on their records. All that it has to
// say, failures included, goes into its transcript.
class Worker {
 public:
  struct Shared {
    const Program& program;
    const JobOptions& options;
    JobTables& tables;
    Sequencer& sequencer;
    std::atomic<uint64_t> records = 0;
    std::atomic<uint64_t> bytes = 0;
    std::atomic<uint64_t> undefined_records = 0;
  };

  Worker(Shared& shared, int index);

  // The first worker must be alone for this. What the statics emit is kept only if it
  // `counts_statics`. Returns false if the job has stopped.
  bool Initialize(bool counts_statics);

  std::shared_ptr<const RowPlan> PlanRows() const { return machine_.PlanRows(); }

  void RunOnce();
  void RunBlocks(Reader& reader);
  bool RunFinally(size_t block, std::span<TableReader* const> readers);
  // For a block that several workers share. The slices are numbered from 0.
  bool RunFinallyOnSlice(size_t block, std::span<TableReader* const> readers, uint64_t slice);

  // Any thread may call it.
  void Interrupt() { machine_.Interrupt(); }

  Machine& machine() { return machine_; }
  const UndefinedTally& undefined() const { return undefined_; }
  const Notices& notices() { return machine_.context().notices; }
  bool has_emitted() const { return recorder_.has_output(); }
  std::vector<Machine::ProfileEntry> Profile() const { return machine_.Profile(); }

 private:
  bool RunBlock();
  bool RunSection(const InputSource& source, size_t begin, size_t end);
  bool EndBlock();
  void OnUndefined(Span span, const std::function<Fault()>& describe);

  // These return false.
  bool Fail(JobFailure::Code code, const Status& failure);
  bool Fail(const Fault& fault);

  JobFailure FailureOf(const Fault& fault);
  std::string DescribeRecord();

  Shared& shared_;
  const JobOptions& options_;
  const int index_;
  Recorder recorder_;
  Machine machine_;
  UndefinedTally undefined_;

  Block block_;
  uint64_t first_position_ = 0;  // That of the block's first record.
  uint64_t undefined_in_block_ = 0;
  bool is_in_finally_ = false;
  uint64_t source_id_ = 0;
  InputSource task_source_;
};

}  // namespace szl
