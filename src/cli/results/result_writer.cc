#include "cli/results/result_writer.h"

#include <utility>

#include "cli/options.h"
#include "job/destinations/destinations.h"
#include "os/file.h"
#include "os/standard_streams.h"
#include "results/storage/saved_file.h"

namespace szl {

Result<ResultWriter> ResultWriter::Prepare(const Flags& flags, bool adapt_to_terminal) {
  OutputOptions output = OutputOptionsOf(flags, adapt_to_terminal);
  if (flags.save.empty()) return ResultWriter(std::move(output), "", std::nullopt);
  SZL_ASSIGN_OR_RETURN(AtomicFile saved, CreateSavedFile(flags.save));
  return ResultWriter(std::move(output), flags.save, std::move(saved));
}

Status ResultWriter::ReserveStandardOutput() {
  if (save_path_.empty() && IsBinary(output_.format) && output_.output_dir.empty()) {
    SZL_ASSIGN_OR_RETURN(reserved_output_, File::StandardOutput());
    return RedirectOutputToError();
  }
  return save_path_ == "-" || save_path_ == kStandardOutput ? RedirectOutputToError() : Status();
}

std::vector<std::string> ResultWriter::Paths(std::span<const ResultTable> tables) const {
  std::vector<std::string> names;
  for (const ResultTable& table : tables) names.push_back(table.name);
  return OutputPaths(output_, names);
}

Status ResultWriter::CheckSparesInputs(std::span<const ResultTable> tables) const {
  for (const std::string& path : save_path_.empty() ? Paths(tables) : std::vector{save_path_})
    SZL_RETURN_IF_ERROR(inputs_.Protect(path));
  return {};
}

Status ResultWriter::Check(std::span<const ResultTable> tables) const {
  SZL_RETURN_IF_ERROR(CheckSparesInputs(tables));
  if (!save_path_.empty()) return {};
  SZL_RETURN_IF_ERROR(CheckSort(output_, tables));
  return CheckOutputOptions(output_, tables.size());
}

std::vector<std::string> ResultWriter::OwnPaths(std::span<const ResultTable> tables) const {
  std::vector<std::string> paths = save_path_.empty() ? Paths(tables) : std::vector{save_path_};
  for (std::string& path : paths) path = RealPath(path);
  return paths;
}

Status ResultWriter::Write(const Results& results) {
  SZL_RETURN_IF_ERROR(CheckSparesInputs(results.tables));  // The job may have loaded more files.
  if (reserved_output_) SZL_RETURN_IF_ERROR(RestoreOutput(*reserved_output_));
  if (save_path_.empty()) return PrintResults(results, output_);
  SZL_ASSIGN_OR_RETURN(AtomicFile target, saved_ ? Result<AtomicFile>(*std::move(saved_))
                                                 : CreateSavedFile(save_path_));
  saved_.reset();
  return SaveResults(results, std::move(target));
}

}  // namespace szl
