#include "job/ordering/replayer.h"

#include "base/assert.h"
#include "job/errors.h"
#include "output/safe_text.h"
#include "results/storage/state_line_writer.h"

namespace szl {
namespace {

std::optional<JobFailure> AsFailure(const Status& status, const char* place = nullptr) {
  if (status.ok()) return std::nullopt;
  JobFailure failure = JobFailure::Of(JobFailure::Code::kOutput, status);
  if (place != nullptr)
    failure.rendered = fmt::format("{}: error: {}\n", place, Printable(status.message()));
  return failure;
}

}  // namespace

std::optional<JobFailure> TranscriptReplayer::Replay(const Transcript& transcript,
                                                     std::string* standard_output) {
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; i < transcript.size(); ++i) {
    const Transcript::Entry entry = transcript[i];
    if (entry.event == Transcript::Event::kQuotaRow && rows_wanted_ <= 1) {
      has_met_quota_ = true;
      break;
    }
    if (standard_output != nullptr && entry.event == Transcript::Event::kFileOutput &&
        entry.name == kStandardOutput) {
      *standard_output += entry.text;
    } else if (std::optional<JobFailure> failure = ReplayEntry(transcript, entry)) {
      std::ignore = FlushStream();
      return failure;
    }
  }
  return AsFailure(Flush());
}

std::optional<JobFailure> TranscriptReplayer::ReplayEntry(const Transcript& transcript,
                                                          const Transcript::Entry& entry) {
  switch (entry.event) {
    case Transcript::Event::kFileOutput:
      return AsFailure(Write(Destination::kFile, entry), entry.place);
    case Transcript::Event::kCommandOutput:
      return AsFailure(Write(Destination::kProcess, entry), entry.place);
    case Transcript::Event::kRows:
    case Transcript::Event::kCountedRow:
      streamed_->Add(entry.text);
      return std::nullopt;
    case Transcript::Event::kQuotaRow:
      --rows_wanted_;
      return std::nullopt;
    case Transcript::Event::kUndefinedRecord: {
      const uint64_t most = options_.max_undefined_records.value_or(UINT64_MAX);
      if (++undefined_records_ <= most) return std::nullopt;
      JobFailure failure = JobFailure::Of(
          JobFailure::Code::kRun,
          Error("more than {} met an undefined value (--max_undefs)", CountOf(most, "record")));
      failure.rendered.insert(0, entry.text);
      return failure;
    }
    case Transcript::Event::kFailure:
      return transcript.failure();
  }
  SZL_UNREACHABLE();
}

Status TranscriptReplayer::Write(Destination kind, const Transcript::Entry& entry) {
  SZL_RETURN_IF_ERROR(FlushStream());
  if (options_.state_lines == nullptr ||
      (kind == Destination::kFile && entry.name == kStandardError)) {
    return destinations_->Write(kind, entry.name, entry.text);
  }
  deferred_[{kind, entry.name}] += entry.text;
  return {};
}

Status TranscriptReplayer::FlushStream() {
  return streamed_ == nullptr ? Status() : streamed_->Flush(print_);
}

Status TranscriptReplayer::FinishStream() {
  const std::lock_guard lock(mutex_);
  return streamed_ == nullptr ? Status() : streamed_->Finish(print_);
}

Status TranscriptReplayer::Flush() {
  SZL_RETURN_IF_ERROR(FlushStream());
  for (const auto& [place, text] : std::exchange(deferred_, {})) {
    SZL_RETURN_IF_ERROR(options_.state_lines->WriteOutput(place.first, place.second, text));
  }
  return destinations_->Flush();
}

}  // namespace szl
