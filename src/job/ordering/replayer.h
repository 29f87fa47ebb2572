#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/status.h"
#include "job/destinations/destinations.h"
#include "job/errors.h"
#include "job/options.h"
#include "job/ordering/transcript.h"
#include "job/streaming.h"

namespace szl {

// Makes transcripts take effect. Those of the input must come in its order.
class TranscriptReplayer {
 public:
  TranscriptReplayer(const JobOptions& options, StreamedTable* streamed,
                     std::optional<RowQuota> quota)
      : options_(options),
        streamed_(streamed),
        rows_wanted_(quota ? quota->rows : 0),
        destinations_(options.destinations
                          ? options.destinations
                          : std::make_shared<Destinations>(
                                InputFiles(options.paths, options.side_files), options.own_paths)) {
  }

  // Stops at the first failure, or at the row that meets the quota. With `standard_output`, what
  // was to be printed there is appended to it.
  std::optional<JobFailure> Replay(const Transcript& transcript,
                                   std::string* standard_output = nullptr);

  bool has_met_quota() const { return has_met_quota_; }

  // For when the job has succeeded.
  Status FinishStream();

  Status Close() { return destinations_->Close(); }

 private:
  std::optional<JobFailure> ReplayEntry(const Transcript& transcript,
                                        const Transcript::Entry& entry);
  Status Write(Destination kind, const Transcript::Entry& entry);
  Status FlushStream();
  Status Flush();

  const JobOptions& options_;
  StreamedTable* const streamed_;  // May be null.
  const ByteWriter print_ = [this](std::string_view text) {
    return destinations_->Write(Destination::kFile, kStandardOutput, text);
  };
  uint64_t rows_wanted_;
  std::atomic<bool> has_met_quota_ = false;
  std::mutex mutex_;  // A snapshot's `finally` runs beside the job.
  const std::shared_ptr<Destinations> destinations_;
  // For state lines: the current transcript's output, gathered so that it takes few of them.
  std::map<std::pair<Destination, std::string_view>, std::string> deferred_;
  uint64_t undefined_records_ = 0;
};

}  // namespace szl
