#include "job/job.h"

#include <algorithm>

#include "base/url.h"
#include "base/url_secrets.h"
#include "check/front_end.h"
#include "input/folders.h"
#include "job/destinations/input_files.h"
#include "job/reports/mistakes.h"
#include "job/required_fields.h"
#include "job/resume.h"

namespace szl {
namespace {

using Code = JobFailure::Code;

constexpr size_t kMaxHeldOutput = size_t{16} << 20;
constexpr std::chrono::milliseconds kPollInterval(200);
constexpr std::chrono::seconds kLeastCheckpointInterval(1);

// A small input needs few workers. It also gets small blocks, since its records may be hard work.
void FitToInput(uint64_t bytes, JobOptions& options) {
  constexpr uint64_t kSmallestBlock = 4 << 10;
  constexpr uint64_t kBlocksPerWorker = 8;
  int& workers = options.resources.threads;
  size_t& block_size = options.input.block_size;
  if (workers == 1) return;
  block_size = std::min(block_size, std::max(bytes / workers / kBlocksPerWorker, kSmallestBlock));
  const uint64_t blocks = bytes / block_size + options.paths.size();
  workers = static_cast<int>(std::clamp<uint64_t>(blocks, 1, workers));
}

// A worker takes over a megabyte for its stack, its block and what malloc keeps for it, whatever
// its share of the tables.
void FitToMemory(ResultOptions& resources) {
  constexpr size_t kMemoryPerWorker = size_t{2} << 20;
  constexpr size_t kAlwaysAllowed = 16;
  const size_t most = std::max(resources.memory_limit / kMemoryPerWorker, kAlwaysAllowed);
  resources.threads = static_cast<int>(std::min<size_t>(resources.threads, most));
}

}  // namespace

Job::Job(std::shared_ptr<const Program> program, JobOptions options)
    : program_(std::move(program)),
      options_(std::move(options)),
      sequencer_(
          [this](const Transcript& transcript) {
            std::optional<JobFailure> failure = replayer_.Replay(transcript);
            if (failure) Fail(*failure);
            if (replayer_.has_met_quota()) EndAtQuota();
            return !failure && !replayer_.has_met_quota();
          },
          kMaxHeldOutput),
      record_(StartJobRecord(*program_, options_)),
      workers_(options_.resources.threads) {
  const Status started = prepared_.ok() ? StartWorker(0) : prepared_;
  if (started.ok()) return;
  Fail(JobFailure::Of(prepared_.ok() ? Code::kRun : Code::kInput, started));
  has_ended_ = true;
}

Job::~Job() {
  Cancel();
  Wait();
}

Status Job::Prepare() {
  options_.resources = WithDefaults(options_.resources);
  FitToMemory(options_.resources);
  roots_ = options_.paths;
  if (options_.input.roots.empty()) options_.input.roots = roots_;
  program_->DescribeConversions(*options_.input.format, options_.input);
  options_.input.temp_dir = options_.resources.temp_dir;
  options_.input.digests_content = (options_.keeps_unfinished || !options_.runs_finally) &&
                                   options_.state_lines == nullptr && !options_.follows &&
                                   !options_.checkpoint;  // A ledger has digests of its own.
  if (options_.input.row_stream) return {};

  const bool is_tracked = options_.follows || options_.checkpoint;
  SZL_ASSIGN_OR_RETURN(options_.paths,
                       ExpandFolders(roots_, options_.input, /*may_be_empty=*/is_tracked));
  const Result<std::optional<uint64_t>> bytes =
      MeasureInputs(is_tracked ? std::span<const std::string>() : options_.paths, options_.input);
  SZL_RETURN_IF_ERROR(bytes.status());
  // A folder may hold what an earlier run wrote. The tracker passes over such files.
  if (!is_tracked && !options_.own_paths.empty()) {
    const InputFiles inputs(options_.paths);
    for (const std::string& path : options_.own_paths) SZL_RETURN_IF_ERROR(inputs.Protect(path));
  }
  if (!is_tracked && *bytes) {
    if (options_.window && !options_.paths.empty())
      return Error(
          "--window needs --follow or a pipe, since nothing arrives in files that are only read");
    total_bytes_ = *bytes;
    program_->ExpectInput(**bytes);
    // A small file of columns may hold any number of rows.
    if (!options_.input.format->columnar) FitToInput(**bytes, options_);
  }
  for (const std::string& path : is_tracked ? roots_ : std::vector<std::string>()) {
    if (IsUrl(path)) continue;
    SZL_ASSIGN_OR_RETURN(const FileInfo info, SourceOf(path, options_.input).Stat(path));
    if (path != kStandardInputPath && (info.is_regular() || info.type == FileInfo::Type::kFolder))
      continue;
    if (options_.checkpoint || roots_.size() > 1)
      return Error("{} is not a file or a folder, so it cannot be read again later",
                   path == kStandardInputPath ? "standard input" : path);
    options_.follows = false;  // A pipe is followed anyway.
  }
  return {};
}

Status Job::StartWorker(int index) {
  const std::lock_guard lock(mutex_);
  if (report_.failure) return {};
  Worker& worker = *(workers_[index] = std::make_unique<Worker>(shared_, index));
  const auto body = [this, index, &worker] { index == 0 ? Lead(worker) : Assist(worker); };
  SZL_ASSIGN_OR_RETURN(Thread thread,
                       Thread::Start(body, DeepStackSize(options_.resources.threads)));
  threads_.push_back(std::move(thread));
  return {};
}

void Job::Lead(Worker& worker) {
  const auto lead = [&]() -> Status {
    // What the statics emit must count once, however many tasks or resumptions a job has.
    if (!worker.Initialize(options_.task.is_first && !options_.resumed)) return {};
    if (options_.resumed)
      SZL_RETURN_IF_ERROR(history_.Add(*options_.resumed, Clock::now(), /*compacts=*/false));
    if (tables_.depend_on_order()) options_.input.repeatable_workers = options_.resources.threads;
    if (options_.input.format->columnar && !tables_.draw_samples() && !options_.trace_input)
      options_.input.row_plan = worker.PlanRows();
    {
      const std::lock_guard lock(mutex_);
      has_tables_ = true;
      changed_.notify_all();
    }
    if (roots_.empty() && !options_.resumed) worker.RunOnce();
    if (roots_.empty()) return {};
    for (int index = 1; index < options_.resources.threads; ++index) {
      if (const Status started = StartWorker(index); !started.ok())
        return Error("{}; try fewer --threads", started.message());
    }
    return options_.follows || options_.checkpoint ? ReadInRounds(worker) : ReadOnce(worker);
  };
  if (const Status status = lead(); !status.ok()) Fail(JobFailure::Of(Code::kRun, status));
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

void Job::Assist(Worker& worker) {
  worker.Initialize(/*counts_statics=*/false);
  std::unique_lock lock(mutex_);
  for (uint64_t rounds = 0;; ++rounds) {
    changed_.wait(lock, [&] { return rounds_ > rounds || has_ended_; });
    if (rounds_ == rounds) return;
    lock.unlock();
    worker.RunBlocks(*reader_);
    lock.lock();
    --busy_assistants_;
    changed_.notify_all();
  }
}

// Returns false if the job has failed.
bool Job::RunRound(Worker& leader, std::unique_ptr<Reader> reader) {
  std::unique_lock lock(mutex_);
  if (report_.failure) return false;
  reader_ = std::move(reader);
  if (is_finishing_) reader_->EndEarly();
  busy_assistants_ = options_.resources.threads - 1;
  ++rounds_;
  changed_.notify_all();
  lock.unlock();
  leader.RunBlocks(*reader_);
  lock.lock();
  changed_.wait(lock, [&] { return busy_assistants_ == 0; });
  return !report_.failure;
}

Status Job::ReadOnce(Worker& leader) {
  if (!RunRound(leader, std::make_unique<Reader>(options_.paths, options_.input))) return {};
  const std::lock_guard lock(history_mutex_);
  std::vector<InputSummary> inputs = reader_->Summaries();
  // The members of an archive are known only now. A cluster's task may well have none.
  if (const InputOptions& input = options_.input;
      inputs.empty() && !(input.include.empty() && input.exclude.empty()) &&
      !input.format->columnar && options_.state_lines == nullptr)
    return Error("the archives have no files to read that suit --include and --exclude");
  for (InputSummary& input : inputs)
    record_.inputs.push_back({std::move(input.name), input.bytes, input.fingerprint, input.digest,
                              std::move(input.marks)});
  return {};
}

Status Job::ReadInRounds(Worker& leader) {
  SZL_ASSIGN_OR_RETURN(
      Ledger ledger, options_.resumed ? Ledger::Parse(options_.resumed->lineage.ledger) : Ledger());
  LogTracker tracker({.paths = roots_,
                      .ignored = options_.own_paths,
                      .follows = options_.follows,
                      .starts_at_end = options_.window.has_value()},
                     std::move(ledger), options_.input);
  Clock::time_point next_checkpoint = Clock::now() + kLeastCheckpointInterval;
  uint64_t checkpointed_bytes = 0;
  for (size_t files_read = 0;;) {
    SZL_ASSIGN_OR_RETURN(std::vector<std::shared_ptr<FileReader>> files, tracker.Plan());
    const size_t first_index = std::exchange(files_read, files_read + files.size());
    if (!files.empty() &&
        !RunRound(leader, std::make_unique<Reader>(std::move(files), first_index, options_.input)))
      return {};
    tracker.CommitRound();

    // Waits ten times as long as a save took, so that large tables cost about a tenth of the run.
    if (const Clock::time_point now = Clock::now();
        now >= next_checkpoint && checkpointed_bytes != shared_.bytes) {
      checkpointed_bytes = shared_.bytes;
      SZL_RETURN_IF_ERROR(Checkpoint(tracker));
      next_checkpoint = Clock::now() + std::max<Clock::duration>(kLeastCheckpointInterval,
                                                                 10 * (Clock::now() - now));
    }
    std::unique_lock lock(mutex_);
    if (report_.failure) return {};
    if (is_finishing_ || (!options_.follows && !tracker.has_backlog() && !tracker.is_waiting()))
      break;
    if (std::exchange(is_look_wanted_, false)) changed_.notify_all();
    if (!tracker.has_backlog()) {
      changed_.wait_for(lock, kPollInterval,
                        [&] { return is_look_wanted_ || is_finishing_ || report_.failure; });
    }
  }
  SZL_RETURN_IF_ERROR(tracker.CheckSettled());
  if (!is_finishing_) report_.notices.Merge(tracker.UnfinishedFiles());
  return Checkpoint(tracker);
}

// Between two rounds the tables hold exactly what the ledger says has been read.
Status Job::Checkpoint(const LogTracker& tracker) {
  const std::lock_guard lock(history_mutex_);
  record_.inputs = InputsOf(tracker.ledger());
  if (!options_.checkpoint) return {};
  SZL_ASSIGN_OR_RETURN(Results results, Drain(/*compacts=*/true));
  results.lineage.program = DigestUrlSecrets(DescribeProgram(*program_, options_));
  results.lineage.ledger = tracker.ledger().Serialize();
  return options_.checkpoint(results);
}

// The caller holds `history_mutex_`.
Result<Results> Job::Drain(bool compacts) {
  SZL_ASSIGN_OR_RETURN(const Results arrived, tables_.Drain());
  SZL_RETURN_IF_ERROR(history_.Add(arrived, Clock::now(), compacts));
  SZL_ASSIGN_OR_RETURN(Results results, history_.Total());
  results.threads = MergeThreads(options_.resources);
  results.lineage = LineageOf(*program_, options_, record_);
  JobRecord& record = results.lineage.jobs[0];
  record.finished = std::chrono::duration_cast<std::chrono::microseconds>(
                        std::chrono::system_clock::now().time_since_epoch())
                        .count();
  record.records += shared_.records;
  record.skipped_records += shared_.undefined_records;
  if (roots_.empty() && options_.resumed) results.lineage = options_.resumed->lineage;
  return results;
}

std::optional<JobFailure> Job::RunFinally(Results& results, std::string* printed,
                                          UndefinedTally& undefined) {
  if (!options_.runs_finally) return std::nullopt;
  const bool keeps = options_.keeps_unfinished && !program_->checked().tree.finally_blocks.empty();
  auto unfinished =
      std::move(results.unfinished);  // A migration has the tables as they were saved.
  if (keeps && !unfinished) unfinished = std::make_shared<const Results>(results);
  std::optional<JobFailure> failure = finisher_.Run(
      results, [&](const Transcript& transcript) { return replayer_.Replay(transcript, printed); },
      undefined);
  results.unfinished = std::move(unfinished);
  return failure;
}

Result<JobSnapshot> Job::Snapshot(bool runs_finally) {
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return has_tables_ || has_ended_; });
    is_look_wanted_ = options_.follows;
    changed_.notify_all();
    changed_.wait_for(lock, kPollInterval, [&] { return !is_look_wanted_ || has_ended_; });
    if (report_.failure) return Error("{}", report_.failure->message);
    if (is_reported_) return JobSnapshot{report_.results};
  }
  JobSnapshot snapshot;
  {
    const std::lock_guard lock(history_mutex_);
    SZL_ASSIGN_OR_RETURN(snapshot.results, Drain(/*compacts=*/true));
  }
  if (!runs_finally) return snapshot;
  UndefinedTally undefined;  // The last run of the blocks reports its own.
  snapshot.failure = RunFinally(snapshot.results, &snapshot.printed, undefined);
  if (!snapshot.failure) return snapshot;
  // A block may fail only because nothing has been counted yet, so the job goes on.
  snapshot.results = {};
  if (snapshot.failure->code == Code::kRun) return snapshot;
  Fail(*snapshot.failure);
  return Error("{}", snapshot.failure->message);
}

void Job::Fail(JobFailure failure) {
  const std::lock_guard lock(mutex_);
  if (report_.failure || is_reported_) return;
  report_.failure = std::move(failure);
  StopWorkers();
  finisher_.Interrupt();
}

void Job::EndAtQuota() {
  const std::lock_guard lock(mutex_);
  is_finishing_ = true;
  StopWorkers();
}

// Those that are busy with later records might never finish by themselves. The caller holds
// `mutex_`.
void Job::StopWorkers() {
  if (reader_) {
    reader_->StopAfter({});
    reader_->EndEarly();  // A worker may be waiting for the first bytes of a pipe.
  }
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker != nullptr) worker->Interrupt();
  }
  changed_.notify_all();
}

void Job::Cancel() {
  Fail(JobFailure::Of(Code::kCancelled, Error("the job was cancelled")));
  sequencer_.Stop();
}

void Job::Finish() {
  const std::lock_guard lock(mutex_);
  is_finishing_ = true;
  if (reader_) reader_->EndEarly();
  changed_.notify_all();
}

bool Job::WaitFor(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [&] { return has_ended_; });
}

const JobReport& Job::Wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return has_ended_; });
  if (is_reported_) return report_;
  const bool has_failed = report_.failure.has_value();
  lock.unlock();
  threads_.clear();
  if (const Status gathered = has_failed ? Status() : Gather(); !gathered.ok())
    Fail(JobFailure::Of(Code::kOutput, gathered));
  if (const Status closed = replayer_.Close(); !closed.ok())
    Fail(JobFailure::Of(Code::kOutput, closed));
  lock.lock();
  is_reported_ = true;
  if (report_.failure) report_.results = {};
  return report_;
}

Status Job::Gather() {
  report_.totals = progress();
  report_.workers = options_.resources.threads;
  bool has_emitted = false;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker == nullptr) continue;
    report_.undefined.Merge(worker->undefined());
    report_.notices.Merge(worker->notices());
    has_emitted |= worker->has_emitted();
    std::ranges::copy(worker->Profile(), std::back_inserter(report_.profile));
  }
  report_.counters = tables_.Counters();
  SZL_ASSIGN_OR_RETURN(report_.results, Drain(/*compacts=*/false));
  if (!roots_.empty())
    NoteLikelyMistakes(
        *program_, options_,
        {report_.results, report_.totals, has_emitted || report_.undefined.records() != 0},
        report_.notices);
  std::string* const printed = options_.holds_final_output ? &report_.printed : nullptr;
  Lineage& lineage = report_.results.lineage;
  if (!options_.query.text.empty() && report_.totals.records != 0 && !is_finishing_)
    lineage.missing_fields = MissingRequiredFields(options_, report_.notices);
  std::optional<JobFailure> failure = CheckRequiredFields(options_, lineage);
  if (!failure) failure = RunFinally(report_.results, printed, report_.undefined);
  if (!failure) failure = CheckRequiredFields(options_, lineage, &finisher_.notices());
  if (!failure) return replayer_.FinishStream();
  Fail(*std::move(failure));
  return {};
}

Progress Job::progress() const {
  return {.records = shared_.records,
          .bytes = shared_.bytes,
          .total_bytes = total_bytes_,
          .seconds = std::chrono::duration<double>(Clock::now() - start_).count()};
}

}  // namespace szl
