#include "cli/run/run.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "api/job_access.h"
#include "check/front_end.h"
#include "cli/cluster/hadoop_reporter.h"
#include "cli/cluster/task.h"
#include "cli/options.h"
#include "cli/results/result_writer.h"
#include "cli/run/resume.h"
#include "cli/run/watch.h"
#include "job/reports/profile.h"
#include "job/table_choice.h"
#include "os/resources.h"
#include "os/standard_streams.h"
#include "os/terminal.h"
#include "output/safe_text.h"
#include "results/storage/state_line_writer.h"

namespace szl {
namespace {

// Whether a command has the original's defaults, or those of `szl run`.
enum class Defaults : uint8_t { kOriginal, kRun };

Result<std::vector<TableUse>> TableUses(const Flags& flags, const Program& program,
                                        Defaults defaults) {
  const bool shows_tables = !flags.sort.empty() || flags.limit || !flags.resume.empty() ||
                            !flags.every.empty() || !flags.window.empty();
  const bool is_as_original = defaults == Defaults::kOriginal && !shows_tables &&
                              flags.save.empty() && flags.output_dir.empty() &&
                              (flags.output_format.empty() || flags.output_format == "szl");
  std::vector<std::string> names = ChosenTableNames(flags);
  const bool echoes = is_as_original && flags.output_format.empty();
  if (names.empty() && !echoes) names = {"*"};
  SZL_ASSIGN_OR_RETURN(std::vector<TableUse> uses, ChooseTables(program, names, is_as_original));
  if (const std::optional<JobFailure> misfit = CheckTableTypes(program, uses)) {
    PrintErr(misfit->rendered);
    return AlreadyReported();
  }
  return uses;
}

Result<JobOptions> JobOptionsOf(const Flags& flags, const CompiledProgram& compiled,
                                Defaults defaults) {
  JobOptions options = {.paths = compiled.inputs,
                        .input = compiled.input,
                        .resources = ResultOptionsOf(flags),
                        .seed = static_cast<uint64_t>(flags.seed.value_or(0)),
                        .max_undefined_records = flags.max_undefs,
                        .trace_files = flags.trace_files,
                        .trace_input = flags.trace_input,
                        .runs_finally = flags.save.empty(),
                        .query = compiled.query,
                        .pattern = flags.pattern,
                        .follows = flags.follow,
                        .window = ParseInterval(flags.window)};
  options.heap_limit = HeapLimitFor(options.resources);
  SZL_ASSIGN_OR_RETURN(options.table_uses, TableUses(flags, *compiled.program, defaults));
  const bool has_new_input_flag =
      !flags.format.empty() || !flags.every.empty() || !flags.window.empty();
  if (options.paths.empty() &&
      ((defaults == Defaults::kRun && compiled.program->uses_input()) || has_new_input_flag))
    options.paths = {"-"};
  if (options.paths.empty() && (flags.follow || !flags.resume.empty()))
    return Error("--{} needs files or folders to read", flags.follow ? "follow" : "resume");
  return options;
}

std::string DescribeStats(const Program& program, const JobReport& report) {
  return fmt::format("szl: {}\nszl: {}, {}, peak memory {}\n", DescribeTotals(report.totals),
                     CountOf(report.workers, "thread"),
                     program.is_native() ? "native code" : "interpreted",
                     DescribeBytes(MeasureResourceUsage().peak_memory));
}

// They follow the results, where they will be seen.
void PrintJobReports(const Flags& flags, const Program& program, const JobReport& report) {
  const Sources& sources = program.checked().sources;
  PrintErr(report.undefined.Summary(sources, report.totals.records));
  if (flags.profile) PrintErr(DescribeProfile(sources, report.profile));
  if (flags.stats) PrintErr(DescribeStats(program, report));
}

void PrintNotices(Notices raised, bool has_read_input, const CompiledProgram& compiled) {
  raised.Merge(compiled.notices);
  if (!compiled.query_text.empty())
    raised.Dismiss("nothing");  // That no record qualifies is an answer.
  std::vector<std::string> notices = raised.Messages();
  if (!has_read_input && HasWaitingInput()) {
    notices.emplace_back(
        "standard input was not read, since the program does not use `input`; give `-` as its file "
        "to run it for each line");
  }
  for (const std::string& notice : notices)
    PrintErr(fmt::format("szl: note: {}\n", Printable(notice)));
}

// The program that finishes saved results may not be the one that filled them.
void WarnOfMismatch(const Program& program, const Results& saved) {
  const CheckedProgram& checked = program.checked();
  if (checked.tree.finally_blocks.empty()) return;
  std::set<size_t> settled;
  for (const tree::FinallyBlock& block : checked.tree.finally_blocks) {
    for (const size_t table : block.reads) {
      const std::string& name = program.tables()[table].name;
      if (!settled.insert(table).second || FindTable(saved, name).ok()) continue;
      PrintErr(
          fmt::format("szl: warning: `finally` reads `{0}`, which the results lack; if it has "
                      "been renamed, give --rename=OLD={0}\n",
                      name));
    }
    settled.insert(block.emits_to.begin(), block.emits_to.end());
  }
  for (const absl::string_view name :
       absl::StrSplit(saved.lineage.settings, ' ', absl::SkipEmpty())) {
    if (checked.settings.contains(std::string(name))) continue;
    PrintErr(
        fmt::format("szl: warning: the saved run had --set={}=...; if `finally` reads that, "
                    "give it again\n",
                    Printable(std::string(name))));
  }
}

// The report is the job's.
Result<const JobReport*> AwaitReport(sawzall::Job& job) {
  if (job.Wait()) return &JobAccess::Inside(job).Wait();
  SZL_RETURN_IF_ERROR(PrintOut(JobAccess::Inside(job).Wait().printed));
  PrintErr(job.error().value().ToString());
  return AlreadyReported();
}

Status RunAndWriteResults(const Flags& flags, const CompiledProgram& compiled, ResultWriter& writer,
                          Defaults defaults, const std::optional<ResumedState>& state) {
  const Program& program = *compiled.program;
  SZL_ASSIGN_OR_RETURN(JobOptions options, JobOptionsOf(flags, compiled, defaults));
  if (!flags.execute) return {};
  const std::vector<ResultTable> shown = ShownTables(program.tables(), options.table_uses);
  SZL_RETURN_IF_ERROR(writer.Check(shown, options.paths));
  options.own_paths = writer.OwnPaths(shown);
  if (state) SZL_RETURN_IF_ERROR(PrepareToResume(flags, program, *state, options));
  // A format that was guessed from nothing must not bind later runs, and must not be used on what
  // arrives meanwhile.
  if (state && compiled.is_input_blank) {
    options.checkpoint = [](const Results&) { return Status(); };
    options.input.end_record = 0;
  }

  const bool has_input = !options.paths.empty();
  Watcher watcher(flags, options.paths, writer);
  options.holds_final_output = watcher.appends();
  const std::unique_ptr<sawzall::Job> job = JobAccess::Start(compiled.program, std::move(options));
  SZL_RETURN_IF_ERROR(watcher.Watch(*job));
  const Result<const JobReport*> report = AwaitReport(*job);
  if (!report.ok() && !compiled.query_text.empty() &&
      job->error()->code() == sawzall::JobError::Code::kRun && job->error()->input_line() != 0) {
    PrintErr(
        "szl: note: --ignore_undefs skips such records. If a field has a wider type than in the "
        "first records, write `float(x)` or `string(x)` for each use of it\n");
  }
  SZL_RETURN_IF_ERROR(report.status());
  SZL_RETURN_IF_ERROR(watcher.WriteTotals(**report));
  PrintJobReports(flags, program, **report);
  if (defaults == Defaults::kRun && !flags.quiet)
    PrintNotices((*report)->notices, has_input, compiled);
  return {};
}

Status RunProgram(const CommandLine& line, Defaults defaults) {
  SZL_ASSIGN_OR_RETURN(ResultWriter writer,
                       ResultWriter::Prepare(line.flags, defaults == Defaults::kRun));
  SZL_RETURN_IF_ERROR(writer.ReserveStandardOutput());
  SZL_ASSIGN_OR_RETURN(const CompiledProgram compiled, CompileProgram(line));
  SZL_ASSIGN_OR_RETURN(const std::optional<ResumedState> state, OpenResumedState(line.flags));
  return RunAndWriteResults(line.flags, compiled, writer, defaults, state);
}

}  // namespace

Status PlainCommand(const CommandLine& line) { return RunProgram(line, Defaults::kOriginal); }
Status RunCommand(const CommandLine& line) { return RunProgram(line, Defaults::kRun); }

Status QueryCommand(const CommandLine& line) {
  if (line.operands.empty()) return Error("no query; try `szl query 'count by status' access.log`");
  Flags flags = line.flags;
  if (flags.timezone.empty()) flags.timezone = "UTC";
  flags.execute &= !flags.print_source;
  SZL_ASSIGN_OR_RETURN(ResultWriter writer,
                       ResultWriter::Prepare(flags, /*adapt_to_terminal=*/true));
  SZL_RETURN_IF_ERROR(writer.ReserveStandardOutput());
  Flags::List inputs(line.operands.begin() + 1, line.operands.end());
  if (inputs.empty()) inputs = {"-"};
  SZL_ASSIGN_OR_RETURN(const std::optional<ResumedState> state, OpenResumedState(flags));
  const QueryRecord earlier =
      state && state->results ? state->results->lineage.query : QueryRecord();
  SZL_ASSIGN_OR_RETURN(const CompiledProgram compiled,
                       CompileQuery(flags, line.operands[0], inputs, inputs, earlier));
  return RunAndWriteResults(flags, compiled, writer, Defaults::kRun, state);
}

Result<Results> FinishResults(const Flags& flags, Results results,
                              std::shared_ptr<Destinations> destinations) {
  SZL_ASSIGN_OR_RETURN(const CompiledProgram compiled,
                       flags.program || flags.e
                           ? CompileProgram({.flags = flags}, /*show_warnings=*/false)
                           : CompileSavedQuery(flags, results.lineage.query));
  if (!flags.quiet && flags.save.empty()) WarnOfMismatch(*compiled.program, results);
  if (!flags.table_output.empty()) {
    std::erase_if(results.tables, [&](const ResultTable& table) {
      return std::ranges::count(compiled.program->tables(), table.name, &TableDeclaration::name) ==
             0;
    });
  }
  JobOptions options = {.resources = ResultOptionsOf(flags),
                        .seed = static_cast<uint64_t>(flags.seed.value_or(0)),
                        .max_undefined_records = flags.max_undefs,
                        .runs_finally = flags.save.empty(),
                        .resumed = std::move(results),
                        .destinations = std::move(destinations)};
  options.heap_limit = HeapLimitFor(options.resources);
  SZL_ASSIGN_OR_RETURN(options.table_uses, TableUses(flags, *compiled.program, Defaults::kRun));
  const std::unique_ptr<sawzall::Job> job = JobAccess::Start(compiled.program, std::move(options));
  SZL_ASSIGN_OR_RETURN(const JobReport* report, AwaitReport(*job));
  PrintJobReports(flags, *compiled.program, *report);
  return report->results;
}

Status MapCommand(const CommandLine& line) {
  const Flags& flags = line.flags;
  SZL_RETURN_IF_ERROR(StartHeartbeat());
  const Task task = TaskOf(flags);
  // Whoever submitted a cluster job has seen the warnings.
  SZL_ASSIGN_OR_RETURN(CompiledProgram compiled, CompileProgram(line, task.file.empty()));
  if (task.offset != 0 && !CanReadPart(flags, SplittingOf(compiled.input, *compiled.program))) {
    return Error(
        "this task has the middle of {}, which this job cannot read; give each file whole, as with "
        "mapreduce.input.fileinputformat.split.minsize, or use `szl hadoop`",
        task.file);
  }
  if (compiled.inputs.empty()) compiled.inputs = {"-"};
  SZL_ASSIGN_OR_RETURN(JobOptions options, JobOptionsOf(flags, compiled, Defaults::kRun));
  options.task = task;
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

  const std::unique_ptr<sawzall::Job> job = JobAccess::Start(compiled.program, std::move(options));
  SZL_ASSIGN_OR_RETURN(const JobReport* report, AwaitReport(*job));
  SZL_RETURN_IF_ERROR(lines->Write(report->results));
  ReportCounters(*report, /*with_totals=*/!task.file.empty());
  PrintJobReports(flags, *compiled.program, *report);
  return {};
}

}  // namespace szl
