#include "cli/run/run.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/warnings.h"
#include "cli/cluster/hadoop_reporter.h"
#include "cli/cluster/task.h"
#include "cli/options.h"
#include "cli/results/result_writer.h"
#include "cli/run/start.h"
#include "cli/run/watch.h"
#include "job/table_choice.h"
#include "os/standard_streams.h"
#include "os/terminal.h"
#include "results/storage/state_line_writer.h"

namespace szl {
namespace {

// Whether a job with no files reads standard input, or runs its program once. A program that does
// not use `input` may be meant either way, so it goes by whether anything is piped to it.
Result<bool> ReadsStandardInput(const Flags& flags, const Program& program, bool has_tables) {
  constexpr std::chrono::seconds kPatience(2);
  if (program.uses_input() || HasFormat(flags) || flags.every || flags.window) return true;
  PipedInput piped = AwaitPipedInput(kPatience);
  if (piped == PipedInput::kPending && !flags.quiet)
    PrintErr(fmt::format("szl: {}\n", warning::kAwaitsInput()));
  while (piped == PipedInput::kPending) piped = AwaitPipedInput(kPatience);
  if (piped != PipedInput::kEmpty || !has_tables) return piped == PipedInput::kPresent;
  return Error(
      "standard input is empty, and the program does not use `input`; give `-` as its file to run "
      "it for each line, or `< /dev/null` to run it once");
}

// The original runs its program once if it is given no file. But an input flag that the original
// does not have shows that the user expects input.
bool ExpectsInput(const CommandLine& line) {
  constexpr std::string_view kOriginalFlags[] = {"use_recordio", "begin_record", "end_record",
                                                 "num_records", "skip_files"};
  return std::ranges::any_of(line.given, [&](const CommandLine::GivenFlag& flag) {
    return (flag.info->group & (kInput | kLive)) != 0 &&
           std::ranges::count(kOriginalFlags, flag.info->name) == 0;
  });
}

// The stages that --sort and --limit stand for.
std::string TakeLastStages(Flags& flags) {
  std::string stages;
  if (!flags.sort.empty()) stages += fmt::format(" | sort {}", fmt::join(flags.sort, ", "));
  if (flags.limit) stages += fmt::format(" | limit {}", *flags.limit);
  flags.sort.clear();
  flags.limit.reset();
  return stages;
}

Status RunJob(const Flags& flags, JobSpec spec, bool may_read_standard_input) {
  SZL_ASSIGN_OR_RETURN(ResultWriter writer,
                       ResultWriter::Prepare(flags, /*adapt_to_terminal=*/!flags.is_original));
  SZL_RETURN_IF_ERROR(writer.ReserveStandardOutput());
  SZL_ASSIGN_OR_RETURN(const std::unique_ptr<Driver> driver, PrepareJob(flags, std::move(spec)));
  if (!flags.execute) return {};

  const Program& program = *driver->compiled().program;
  JobOptions& options = driver->options();
  const std::vector<ResultTable> shown = ShownTables(program.tables(), options.table_uses);
  if (options.paths.empty() && may_read_standard_input) {
    SZL_ASSIGN_OR_RETURN(const bool reads, ReadsStandardInput(flags, program, !shown.empty()));
    if (reads) options.paths = {"-"};
  }
  if (options.resumed) {
    writer.output().zone =
        OutputOptionsOf(flags, !flags.is_original, options.resumed->lineage).zone;
  }
  SuitOutputToQuery(flags, options.query, shown, writer.output());
  if (driver->compiled().traits.prints_lines) writer.output().format = OutputFormat::kLines;
  writer.Protect(InputFiles(options.paths, options.side_files));
  SZL_RETURN_IF_ERROR(writer.Check(shown));
  std::ranges::move(writer.OwnPaths(shown), std::back_inserter(options.own_paths));

  Watcher watcher(flags, options.paths, writer);
  options.holds_final_output = watcher.appends();
  if (writer.prints() && !flags.every) options.output = writer.output();
  driver->Start();
  SZL_RETURN_IF_ERROR(watcher.Watch(driver->job()));
  const Result<const JobReport*> report = AwaitReport(*driver);
  SZL_RETURN_IF_ERROR(report.status());
  SZL_RETURN_IF_ERROR(watcher.WriteTotals(**report));
  // These follow the results, where they will be seen.
  PrintErr(driver->Reports());
  if (!flags.is_original) PrintNotices(driver->Notices());
  return {};
}

}  // namespace

Status PlainCommand(const CommandLine& line) {
  const Flags& flags = line.flags;
  SZL_ASSIGN_OR_RETURN(JobSpec spec, SpecOfProgram(line));
  const bool needs_tables = !flags.sort.empty() || flags.limit || !flags.resume.empty() ||
                            flags.every || flags.window || !flags.save.empty() ||
                            !flags.output_dir.empty();
  spec.echoes_by_default = !needs_tables && flags.output_format.empty();
  spec.star_takes_predeclared =
      spec.echoes_by_default || (!needs_tables && flags.output_format == "szl");
  return RunJob(flags, std::move(spec), ExpectsInput(line));
}

Status RunCommand(const CommandLine& line) {
  SZL_ASSIGN_OR_RETURN(JobSpec spec, SpecOfProgram(line));
  return RunJob(line.flags, std::move(spec), /*may_read_standard_input=*/true);
}

Status QueryCommand(const CommandLine& line) {
  if (line.operands.empty()) return Error("no query; try `szl query 'count by status' access.log`");
  Flags flags = line.flags;
  flags.execute &= !flags.print_source;
  JobSpec spec = flags;
  // --sort and --limit become stages of the query, except with --resume: a resumed query is
  // identified by its text, which must not depend on how it is displayed.
  spec.query = line.operands[0];
  if (const std::string stages = flags.resume.empty() ? TakeLastStages(flags) : ""; !stages.empty())
    *spec.query += (spec.query->find('#') == std::string::npos ? "" : "\n") + stages;
  spec.may_print_lines = MayPrintLines(flags);
  spec.may_print_json = flags.output_format == "json" && flags.save.empty() &&
                        flags.resume.empty() && flags.output_dir.empty();
  spec.inputs.assign(line.operands.begin() + 1, line.operands.end());
  if (spec.inputs.empty()) spec.inputs = {"-"};
  return RunJob(flags, std::move(spec), /*may_read_standard_input=*/true);
}

Status MapCommand(const CommandLine& line) {
  const Flags& flags = line.flags;
  SZL_RETURN_IF_ERROR(StartHeartbeat());
  const Task task = TaskOf(flags);
  SZL_ASSIGN_OR_RETURN(JobSpec spec, SpecOfProgram(line));
  if (spec.inputs.empty()) spec.inputs = {"-"};
  spec.origin_of_text = {.text = flags.task_query, .finisher = flags.task_finisher};
  // Whoever submitted a cluster job has seen the warnings.
  SZL_ASSIGN_OR_RETURN(const std::unique_ptr<Driver> driver,
                       PrepareJob(flags, std::move(spec), /*shows_warnings=*/task.file.empty()));
  JobOptions& options = driver->options();
  if (task.offset != 0 &&
      !CanReadPart(flags, SplittingOf(options.input, *driver->compiled().program))) {
    return Error(
        "this task has the middle of {}, which this job cannot read; give each file whole, as with "
        "mapreduce.input.fileinputformat.split.minsize, or use `szl hadoop`",
        task.file);
  }
  options.task = task;
  for (const std::string& path : flags.task_field) options.required_fields.try_emplace(path);
  options.seed = SeedOfTask(flags, task);
  options.input.task_file = task.file;
  if (!flags.task_folder.empty()) options.input.roots = {flags.task_folder};
  options.input.part_head = flags.task_head.value_or(0);
  options.input.starts_mid_file = task.offset != 0 && options.input.part_head == 0;
  options.input.part_length = flags.task_length;
  options.runs_finally = false;
  SZL_ASSIGN_OR_RETURN(File out, File::StandardOutput());
  const auto lines = std::make_shared<StateLineWriter>(
      std::move(out), PlaceAmongTasks(flags, task, options.paths.front()), task.offset);
  options.state_lines = lines;

  driver->Start();
  SZL_ASSIGN_OR_RETURN(const JobReport* report, AwaitReport(*driver));
  SZL_RETURN_IF_ERROR(lines->Write(report->results));
  ReportCounters(*report, /*with_totals=*/!task.file.empty());
  PrintErr(driver->Reports());
  return {};
}

}  // namespace szl
