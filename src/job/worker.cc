#include "job/worker.h"

#include <fmt/format.h>

#include "base/assert.h"
#include "check/front_end.h"
#include "job/destinations/destinations.h"
#include "job/errors.h"
#include "job/reports/trace.h"
#include "job/sinks.h"
#include "output/safe_text.h"

namespace szl {
namespace {

using Event = Transcript::Event;

// A worker whose transcript is full must wait for its turn, so several workers get large ones.
size_t TranscriptCapacity(const JobOptions& options) {
  return options.resources.threads == 1 ? size_t{64} << 10 : size_t{4} << 20;
}

// Position 0 is the statics'. A task does not know how many records precede its part of the file,
// but there are no more of them than bytes.
uint64_t FirstPosition(const Task& task, const Block& block) {
  return (task.file_index << kRecordNumberBits) + task.offset + block.position_base +
         block.first_record + 1;
}

void Configure(Context& context, const JobOptions& options) {
  context.heap.set_limit(options.heap_limit);
  context.seed = options.seed;
}

}  // namespace

Worker::Worker(Shared& shared, int index)
    : shared_(shared),
      options_(shared.options),
      index_(index),
      recorder_(shared.sequencer, TranscriptCapacity(options_)),
      machine_(shared.program, [this](size_t table, const TableDeclaration& declaration) {
        return shared_.tables.Open(index_, table, declaration, recorder_);
      }) {
  Configure(machine_.context(), options_);
  machine_.set_undefined_observer(
      [this](Span span, const std::function<Fault()>& describe) { OnUndefined(span, describe); });
}

bool Worker::Initialize(bool counts_statics) {
  const std::unique_ptr<Sink> nowhere = NewDiscardSink();
  if (!counts_statics && index_ == 0) {
    Machine dry_run(shared_.program, [&](size_t, const TableDeclaration&) { return &*nowhere; });
    Configure(dry_run.context(), options_);
    if (!dry_run.Initialize()) {
      Fail(dry_run.fault());
      return recorder_.Flush();
    }
  }
  if (!machine_.Initialize()) Fail(machine_.fault());
  // Only the first worker reports the output and the failures of the statics' initialisers.
  return index_ != 0 || recorder_.Flush();
}

void Worker::RunOnce() {
  const std::lock_guard lock(shared_.tables.mutex(index_));
  machine_.context().position = 1;
  machine_.Run("") ? EndBlock() : Fail(machine_.fault());
  ++shared_.records;
  recorder_.Flush();
}

bool Worker::RunFinally(size_t block, std::span<TableReader* const> readers) {
  is_in_finally_ = true;
  machine_.context().position = block + 1;
  machine_.RunFinally(block, readers) ? EndBlock() : Fail(machine_.fault());
  return recorder_.Flush();
}

bool Worker::RunFinallyOnSlice(size_t block, std::span<TableReader* const> readers,
                               uint64_t slice) {
  is_in_finally_ = true;
  recorder_.BeginBlock({.sequence = slice});
  machine_.context().position = slice + 1;
  const bool succeeded = machine_.RunFinally(block, readers) ? EndBlock() : Fail(machine_.fault());
  return recorder_.EndBlock({.sequence = slice + 1}) && succeeded;
}

void Worker::RunBlocks(Reader& reader) {
  const auto lookahead = [&] {
    return shared_.sequencer.is_crowded() ? Lookahead::kNone : Lookahead::kLaterFiles;
  };
  while (reader.Next(block_, lookahead(), index_)) {
    // After a failure the earlier blocks must still run: one of them may fail too.
    recorder_.BeginBlock(block_.id);
    if (options_.trace_files && block_.id.sequence == 0 && block_.id.file < options_.paths.size()) {
      recorder_.Add(Event::kFileOutput, kStandardOutput,
                    TraceFile(block_.id.file, options_.paths[block_.id.file]));
    }
    bool succeeded = RunBlock();
    while (succeeded && block_.refill && block_.refill(block_)) succeeded = RunBlock();
    if (!succeeded) reader.StopAfter(block_.id);
    if (!recorder_.EndBlock(block_.successor())) return reader.StopAfter({});
  }
}

bool Worker::RunBlock() {
  const std::lock_guard lock(shared_.tables.mutex(index_));
  shared_.program.AddInput(block_.stored_bytes);
  first_position_ = FirstPosition(options_.task, block_);
  machine_.context().rows = block_.rows.size > 0 ? &block_.rows : nullptr;
  machine_.context().first_row_position = first_position_;
  for (size_t i = 0; i < block_.sections.size(); ++i) {
    const size_t end =
        i + 1 < block_.sections.size() ? block_.sections[i + 1].first : block_.size();
    if (!RunSection(*block_.sections[i].source, block_.sections[i].first, end))
      return Fail(machine_.fault());
  }
  if (!block_.error.ok()) {
    const std::string& file = options_.task.file;
    JobFailure failure = JobFailure::Of(
        JobFailure::Code::kInput,
        file.empty() ? block_.error : Error("in {}: {}", file, block_.error.message()));
    if (!block_.sections.empty()) failure.input_file = block_.sections[0].source->name;
    failure.input_line = block_.error_line;
    recorder_.Fail(std::move(failure));
    return false;
  }
  if (const uint64_t count = std::exchange(block_.foreign_lines, 0); count != 0)
    machine_.context().notices.CountForeignLines(block_.sections[0].source->name, count);
  const Block::Thinning& thinning = block_.thinning;
  for (size_t i = 0; block_.size() == 0 && i < thinning.found_fields.size(); ++i)
    machine_.context().notices.DismissMissingField(thinning.found_fields[i]);
  shared_.records.fetch_add(block_.size() + thinning.spared_records, std::memory_order_relaxed);
  shared_.bytes.fetch_add(block_.stored_bytes, std::memory_order_relaxed);
  shared_.undefined_records.fetch_add(std::exchange(undefined_in_block_, 0),
                                      std::memory_order_relaxed);
  return EndBlock();
}

bool Worker::EndBlock() {
  const Status ended = shared_.tables.EndBlock(index_);
  return ended.ok() || Fail(JobFailure::Code::kOutput, ended);
}

bool Worker::RunSection(const InputSource& source, size_t begin, size_t end) {
  Context& context = machine_.context();
  if (std::exchange(source_id_, source.id) != source.id) {
    if (!options_.task.file.empty()) task_source_ = source;
    task_source_.name = options_.task.file;
    task_source_.modified = options_.task.modified.value_or(source.modified);
  }
  context.source = options_.task.file.empty() ? &source : &task_source_;
  context.position = first_position_ + begin;
  const std::span<const std::string_view> records(block_.records);
  if (!options_.trace_input) {
    return machine_.RunBlock({records.subspan(begin, end - begin), View(block_.text),
                              block_.first_record + begin, block_.thinning.repeats});
  }
  for (size_t i = begin; i < end; ++i) {
    const uint64_t number = block_.first_record + i;
    recorder_.Add(Event::kFileOutput, kStandardOutput,
                  TraceRecord(number, records[i], options_.input.format->is_text));
    if (!machine_.RunBlock({records.subspan(i, 1), {}, number})) return false;
  }
  return true;
}

void Worker::OnUndefined(Span span, const std::function<Fault()>& describe) {
  const auto example = [&] { return std::pair(describe(), DescribeRecord()); };
  if (is_in_finally_) {
    undefined_.AddInFinally(span, describe);
  } else if (!undefined_.Add(span, machine_.context().position, example)) {
    return;
  }
  ++undefined_in_block_;
  if (!options_.max_undefined_records) return;
  // Formatting an error is slow, so it is done only if the running blocks could pass the limit.
  const uint64_t running = 2 * std::max<uint64_t>(block_.size(), 1000) * options_.resources.threads;
  const bool may_be_too_many =
      shared_.undefined_records + undefined_in_block_ + running >= *options_.max_undefined_records;
  recorder_.Add(Event::kUndefinedRecord, {}, may_be_too_many ? FailureOf(describe()).rendered : "");
}

bool Worker::Fail(JobFailure::Code code, const Status& failure) {
  recorder_.Fail(JobFailure::Of(code, failure));
  return false;
}

bool Worker::Fail(const Fault& fault) {
  recorder_.Fail(FailureOf(fault));
  return false;
}

JobFailure Worker::FailureOf(const Fault& fault) {
  JobFailure failure = FailureAt(shared_.program.checked().sources, fault, JobFailure::Code::kRun);
  failure.rendered += DescribeRecord();
  if (const Context& context = machine_.context();
      context.source != nullptr && context.position - first_position_ < block_.size()) {
    failure.input_file = context.source->name;
    failure.input_line = block_.LineOf(context.position - first_position_);
  }
  return failure;
}

std::string Worker::DescribeRecord() {
  const Context& context = machine_.context();
  const size_t index = context.position - first_position_;
  if (context.source == nullptr || index >= block_.size()) return "";
  const uint64_t line = block_.LineOf(index);
  const std::string_view unit = options_.input.format->is_text ? "line" : "record";
  const std::string file = Printable(context.source->name);
  const std::string record =
      QuotedExcerpt(context.rows != nullptr ? CellText(block_.rows[static_cast<int64_t>(index)])
                                            : block_.record(index));
  if (const uint64_t offset = options_.task.offset; offset != 0) {
    return fmt::format("{}: note: in {} {} after byte {}: {}\n", file, unit, line, offset, record);
  }
  return fmt::format("{}:{}: note: in this {}: {}\n", file, line, unit, record);
}

}  // namespace szl
