#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/status.h"
#include "cli/flags.h"
#include "job/destinations/input_files.h"
#include "os/atomic_file.h"
#include "output/print.h"
#include "results/results.h"

namespace szl {

// Where results go: to --save, or to be printed. It is made before the job, so that a bad
// destination fails before any work is done.
class ResultWriter {
 public:
  static Result<ResultWriter> Prepare(const Flags& flags, bool adapt_to_terminal);

  // If the results are to be saved on standard output, sends all else that this process or its
  // commands print there to standard error.
  Status ReserveStandardOutput();

  // From now on, Check and Write refuse to replace one of `inputs`.
  void Protect(InputFiles inputs) { inputs_ = std::move(inputs); }

  // Fails if Write is sure to.
  Status Check(std::span<const ResultTable> tables) const;

  // The real paths of the files that Write replaces.
  std::vector<std::string> OwnPaths(std::span<const ResultTable> tables) const;

  // It may be called again, for later results.
  Status Write(const Results& results);

  bool prints() const { return save_path_.empty() && output_.output_dir.empty(); }
  OutputOptions& output() { return output_; }

 private:
  ResultWriter(OutputOptions output, std::string save_path, std::optional<AtomicFile> saved)
      : output_(std::move(output)), save_path_(std::move(save_path)), saved_(std::move(saved)) {}

  std::vector<std::string> Paths(std::span<const ResultTable> tables) const;
  Status CheckSparesInputs(std::span<const ResultTable> tables) const;

  OutputOptions output_;
  InputFiles inputs_{{}};
  std::optional<File> reserved_output_;  // For a binary format, which nothing else may precede.
  std::string save_path_;
  std::optional<AtomicFile> saved_;  // Until it is first written.
};

}  // namespace szl
