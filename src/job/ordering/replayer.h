#pragma once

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

namespace szl {

// Makes transcripts take effect. Those of the input must come in its order.
class TranscriptReplayer {
 public:
  explicit TranscriptReplayer(const JobOptions& options)
      : options_(options),
        destinations_(options.destinations
                          ? options.destinations
                          : std::make_shared<Destinations>(
                                InputFiles(options.paths, options.side_files), options.own_paths)) {
  }

  // Stops at the first failure. With `standard_output`, what was to be printed there is appended to
  // it.
  std::optional<JobFailure> Replay(const Transcript& transcript,
                                   std::string* standard_output = nullptr);

  Status Close() { return destinations_->Close(); }

 private:
  std::optional<JobFailure> ReplayEntry(const Transcript& transcript,
                                        const Transcript::Entry& entry);
  Status Write(Destination kind, const Transcript::Entry& entry);
  Status Flush();

  const JobOptions& options_;
  std::mutex mutex_;  // A snapshot's `finally` runs beside the job.
  const std::shared_ptr<Destinations> destinations_;
  // For state lines: the current transcript's output, gathered so that it takes few of them.
  std::map<std::pair<Destination, std::string_view>, std::string> deferred_;
  uint64_t undefined_records_ = 0;
};

}  // namespace szl
