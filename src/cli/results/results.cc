#include "cli/results/results.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "buckets/whole_files.h"
#include "cli/cluster/hadoop_reporter.h"
#include "cli/options.h"
#include "cli/results/effects.h"
#include "cli/results/result_writer.h"
#include "cli/run/start.h"
#include "input/folders.h"
#include "job/destinations/input_files.h"
#include "job/table_choice.h"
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

// Whether these are a query's results and --table_output asks for its `answer`. That is computed
// from all the other tables, so none of them may be left out.
bool WantsAnswer(const Flags& flags, const Results& results) {
  const std::vector<std::string>& names = flags.table_output;
  return !results.lineage.query.text.empty() &&
         (names.empty() ||
          std::ranges::count(names, "*") + std::ranges::count(names, "answer") != 0);
}

Result<Results> OpenChosenResults(const CommandLine& line) {
  if (line.operands.empty()) return Error("no results: name their files, or - for standard input");
  SZL_RETURN_IF_ERROR(CheckSaveIsMeant(line));
  // A program's `finally` may read any table, so --table_output applies only after it has run.
  std::vector<std::string> names = line.flags.table_output;
  if (std::ranges::count(names, "*") != 0 || HasProgram(line.flags)) names.clear();
  SZL_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ExpandBucketGlobs(line.operands));
  SZL_ASSIGN_OR_RETURN(Results results,
                       OpenResults(paths, ResultOptionsOf(line.flags),
                                   {names, RenamingsOf(line.flags), line.flags.force}));
  // A merged result cannot be resumed, or both it and the original state would count the same new
  // lines.
  results.lineage.program.clear();
  results.lineage.ledger.clear();
  // Empty input is most likely what a failed step left, and must not replace good results.
  if (results.tables.empty() && !line.flags.save.empty()) {
    return Error("there is nothing to save: the input is empty, or has no tables");
  }
  if (!names.empty() && !WantsAnswer(line.flags, results)) {
    // Without all its tables, a query cannot be answered.
    results.lineage.query = {};
    SZL_RETURN_IF_ERROR(SelectTables(results, names));
  }
  return results;
}

// Null if the tables are to be printed or saved as they are.
Result<std::unique_ptr<Driver>> PrepareToFinish(const Flags& flags, const Results& results) {
  if (!HasProgram(flags) && !(WantsAnswer(flags, results) && flags.save.empty()))
    return std::unique_ptr<Driver>();
  SZL_ASSIGN_OR_RETURN(JobSpec spec, HasProgram(flags) ? SpecOfProgram({.flags = flags})
                                                       : Result<JobSpec>(JobSpec(flags)));
  spec.tables = results;
  spec.trusts_saved_query = flags.effects == "run";
  return PrepareJob(flags, std::move(spec), /*shows_warnings=*/false);
}

Result<Results> Finish(Driver& driver, std::shared_ptr<Destinations> destinations) {
  driver.options().destinations = std::move(destinations);
  driver.Start();
  SZL_ASSIGN_OR_RETURN(const JobReport* report, AwaitReport(driver));
  PrintErr(driver.Reports());
  return report->results;
}

}  // namespace

Status DumpCommand(const CommandLine& line) {
  const Flags& flags = line.flags;
  SZL_ASSIGN_OR_RETURN(ResultWriter writer,
                       ResultWriter::Prepare(flags, /*adapt_to_terminal=*/true));
  SZL_RETURN_IF_ERROR(writer.ReserveStandardOutput());
  SZL_ASSIGN_OR_RETURN(const Results all, OpenChosenResults(line));
  writer.output().zone = OutputOptionsOf(flags, /*adapt_to_terminal=*/true, all.lineage).zone;
  Results visible = all;
  std::erase_if(visible.tables, [](const ResultTable& table) { return table.is_hidden(); });
  SZL_ASSIGN_OR_RETURN(const std::unique_ptr<Driver> driver, PrepareToFinish(flags, visible));

  const auto side_files = driver ? driver->options().side_files : nullptr;
  // --save may name one of the inputs, since that is how a running total is kept.
  writer.Protect(InputFiles(flags.save.empty() ? line.operands : Flags::List(), side_files));
  if (!driver) SZL_RETURN_IF_ERROR(writer.Check(visible.tables));
  if (driver) {
    SuitOutputToQuery(
        flags, driver->options().query,
        ShownTables(driver->compiled().program->tables(), driver->options().table_uses),
        writer.output());
  }

  // `finally` may add to a file that the records have written.
  const auto destinations = std::make_shared<Destinations>(InputFiles(line.operands, side_files),
                                                           writer.OwnPaths(visible.tables));
  bool has_undone_effects = false;
  const auto write_and_finish = [&]() -> Status {
    SZL_ASSIGN_OR_RETURN(has_undone_effects, WriteDeferredOutput(all, flags, *destinations));
    if (!driver) return {};
    if (writer.prints()) driver->options().output = writer.output();
    SZL_ASSIGN_OR_RETURN(visible, Finish(*driver, destinations));
    return writer.Check(visible.tables);
  };
  for (const Status& status : {write_and_finish(), destinations->Close()})
    SZL_RETURN_IF_ERROR(status);
  // Nothing is saved if output for files or commands was withheld, since the file would lose it.
  if (!has_undone_effects || flags.save.empty()) SZL_RETURN_IF_ERROR(writer.Write(visible));
  if (!has_undone_effects) return {};
  return Error(
      "the results carry output for files or commands; --effects=run delivers it, and "
      "--effects=skip drops it");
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
    SZL_ASSIGN_OR_RETURN(File in, OpenFileOrObject(path, ResultOptionsOf(line.flags).temp_dir));
    SZL_RETURN_IF_ERROR(ReduceStateLines(in, out));
  }
  return {};
}

}  // namespace szl
