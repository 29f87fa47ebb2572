#include "cli/results/results.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cli/cluster/hadoop_reporter.h"
#include "cli/options.h"
#include "cli/results/effects.h"
#include "cli/results/result_writer.h"
#include "cli/run/run.h"
#include "job/destinations/input_files.h"
#include "job/errors.h"
#include "os/standard_streams.h"
#include "output/safe_text.h"
#include "results/reduce.h"
#include "results/storage/open_results.h"
#include "results/storage/saved_file.h"

namespace szl {
namespace {

// In `szl merge --save *.result`, the first file was meant as an input.
Status CheckSaveIsMeant(const CommandLine& line) {
  for (const CommandLine::GivenFlag& flag : line.given) {
    if (flag.info->name != "save" || !flag.leads_operands) continue;
    std::error_code absent;
    if (std::filesystem::file_size(flag.value, absent) == 0 || absent) continue;
    if (InputFiles(line.operands).Contains(flag.value)) continue;
    return Error("--save would replace {0} without reading it; write --save={0} if that is meant",
                 flag.value);
  }
  return {};
}

bool HasProgram(const Flags& flags) { return flags.program || flags.e; }

// `finally` must see the same days and hours as the records did.
Flags InZoneOfRuns(const CommandLine& line, const Lineage& lineage) {
  Flags flags = line.flags;
  const bool has_zone = std::ranges::any_of(
      line.given, [](const CommandLine::GivenFlag& flag) { return flag.info->name == "timezone"; });
  if (!has_zone && !lineage.jobs.empty() && ResolveZone(lineage.jobs[0].zone).ok())
    flags.timezone = lineage.jobs[0].zone;
  return flags;
}

// A query's answer is saved empty, and is made of all its other tables.
bool WantsAnswer(const Flags& flags, const Results& results) {
  const std::vector<std::string> names = ChosenTableNames(flags);
  return !results.lineage.query.text.empty() &&
         (names.empty() ||
          std::ranges::count(names, "*") + std::ranges::count(names, "answer") != 0);
}

Result<Results> OpenChosenResults(const CommandLine& line) {
  if (line.operands.empty()) return Error("no results: name their files, or - for standard input");
  SZL_RETURN_IF_ERROR(CheckSaveIsMeant(line));
  // A program chooses its tables after its `finally`.
  std::vector<std::string> names = ChosenTableNames(line.flags);
  if (std::ranges::count(names, "*") != 0 || HasProgram(line.flags)) names.clear();
  SZL_ASSIGN_OR_RETURN(Results results, OpenResults(line.operands, ResultOptionsOf(line.flags),
                                                    {names, RenamingsOf(line.flags)}));
  for (const std::string& warning :
       line.flags.quiet ? std::vector<std::string>() : results.lineage.Warnings()) {
    PrintErr(fmt::format("szl: warning: {}\n", Printable(warning)));
  }
  // Such input is most likely what a failed step left, and must not replace good results.
  if (results.tables.empty() && !line.flags.save.empty()) {
    return Error("there is nothing to save: the input is empty, or has no tables");
  }
  if (!names.empty() && !WantsAnswer(line.flags, results)) {
    // Without all its tables, a state cannot be resumed and a query cannot be answered.
    results.lineage.ledger.clear();
    results.lineage.query = {};
    SZL_RETURN_IF_ERROR(SelectTables(results, names));
  }
  return results;
}

}  // namespace

std::vector<Renaming> RenamingsOf(const Flags& flags) {
  std::vector<Renaming> renamings;
  for (const std::string& text : SplitAtCommas(flags.rename))
    renamings.push_back(*Renaming::Parse(text));
  return renamings;
}

Status DumpCommand(const CommandLine& line) {
  SZL_ASSIGN_OR_RETURN(ResultWriter writer,
                       ResultWriter::Prepare(line.flags, /*adapt_to_terminal=*/true));
  SZL_RETURN_IF_ERROR(writer.ReserveStandardOutput());
  SZL_ASSIGN_OR_RETURN(const Results all, OpenChosenResults(line));
  Results visible = all;
  std::erase_if(visible.tables, [](const ResultTable& table) { return table.is_hidden(); });
  const bool finishes =
      HasProgram(line.flags) || (WantsAnswer(line.flags, all) && line.flags.save.empty());
  if (!finishes) SZL_RETURN_IF_ERROR(writer.Check(visible.tables, line.operands));

  // `finally` may add to a file that the records have written.
  const auto destinations =
      std::make_shared<Destinations>(line.operands, writer.OwnPaths(visible.tables));
  const auto write_and_finish = [&]() -> Status {
    SZL_RETURN_IF_ERROR(WriteDeferredOutput(all, line.flags, *destinations));
    if (!finishes) return {};
    const Flags flags = InZoneOfRuns(line, all.lineage);
    writer.output().zone = OutputOptionsOf(flags, /*adapt_to_terminal=*/true).zone;
    SZL_ASSIGN_OR_RETURN(visible, FinishResults(flags, std::move(visible), destinations));
    return writer.Check(visible.tables, line.operands);
  };
  for (const Status& status : {write_and_finish(), destinations->Close()})
    SZL_RETURN_IF_ERROR(status);
  return writer.Write(visible);
}

Status MergeCommand(const CommandLine& line) {
  if (line.flags.save.empty()) return Error("szl merge needs --save=FILE; szl dump prints");
  SZL_ASSIGN_OR_RETURN(AtomicFile target, CreateSavedFile(line.flags.save));
  SZL_ASSIGN_OR_RETURN(const Results results, OpenChosenResults(line));
  return SaveResults(results, std::move(target));
}

Status ReduceCommand(const CommandLine& line) {
  SZL_RETURN_IF_ERROR(StartHeartbeat());
  SZL_ASSIGN_OR_RETURN(File out, File::StandardOutput());
  for (const std::string& path : line.operands.empty() ? Flags::List{"-"} : line.operands) {
    SZL_ASSIGN_OR_RETURN(File in, File::Open(path));
    SZL_RETURN_IF_ERROR(ReduceStateLines(in, out));
  }
  return {};
}

}  // namespace szl
