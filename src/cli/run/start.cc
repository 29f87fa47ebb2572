#include "cli/run/start.h"

#include <utility>

#include "base/suggest.h"
#include "base/warnings.h"
#include "check/front_end.h"
#include "check/reports.h"
#include "cli/commands.h"
#include "os/standard_streams.h"
#include "os/terminal.h"
#include "output/safe_text.h"

namespace szl {
namespace {

Status NoSuchProgram(const std::string& name) {
  if (name.find(' ') != std::string::npos && !name.ends_with(".szl"))
    return Error("cannot find the program {}; a query is run by `szl query`", name);
  std::vector<std::string_view> commands;
  for (const Command& command : AllCommands().subspan(1)) commands.push_back(command.name);
  const auto nearest = NearestName(name, commands);
  if (!nearest || *nearest == name) return Error("cannot find the program {}", name);
  return Error("cannot find the program {}; did you mean `szl {}`?", name, *nearest);
}

Status PrintInspections(const Flags& flags, const CompiledProgram& compiled) {
  const Program& program = *compiled.program;
  const CheckedProgram& checked = program.checked();
  std::string text;
  if (flags.print_source)
    text += compiled.query_text.empty() ? ReportSource(checked) : compiled.query_text;
  if (flags.print_code) text += program.PrintCode();
  if (flags.print_tables) text += ReportTables(checked);
  if (flags.print_input_proto_name) text += ReportInputProtoName(checked);
  if (const std::string tuple = flags.print_referenced_tuple_field_names.value_or("");
      !tuple.empty()) {
    text += ReportReferencedFields(checked, tuple);
  }
  return PrintOut(text);
}

// A Program's destructor waits for the JIT's thread. Once the job is over nobody needs that code,
// so the program is leaked and the process exits at once.
void KeepUntilExit(std::shared_ptr<const Program> program) {
  static auto& kept = *new std::vector<std::shared_ptr<const Program>>;
  kept.push_back(std::move(program));
}

WaitHooks WaitHooksOf(const Flags& flags) {
  return {.on_locked_state =
              [&flags] {
                if (flags.quiet) return;
                PrintErr(fmt::format("szl: {}\n", warning::kAwaitsState(Printable(flags.resume))));
              },
          .on_blank_log =
              [] {
                CatchStopSignals();
                return !WasAskedToStop();
              }};
}

}  // namespace

Result<JobSpec> SpecOfProgram(const CommandLine& line) {
  JobSpec spec = line.flags;
  spec.name_of_text = "<commandline>";
  spec.inputs = line.operands;
  if (spec.e) return spec;
  if (!spec.program) {
    if (spec.inputs.empty()) return Error("no program: name its file, or give it with -e");
    spec.program = spec.inputs.front();
    spec.inputs.erase(spec.inputs.begin());
  }
  if (!FindProgram(*spec.program, spec.szl_includepath)) return NoSuchProgram(*spec.program);
  return spec;
}

Result<std::unique_ptr<Driver>> PrepareJob(const Flags& flags, JobSpec spec, bool shows_warnings) {
  spec.is_only_checked = !flags.execute;
  auto driver = std::make_unique<Driver>(std::move(spec));
  const std::optional<JobFailure> failure = driver->Prepare(WaitHooksOf(flags));
  if (const std::shared_ptr<const Program>& program = driver->compiled().program) {
    KeepUntilExit(program);
    for (const std::string& path : flags.plugin) program->library().side_files->Add(path);
    for (const Diagnostic& warning : program->checked().diagnostics) {
      if (shows_warnings) PrintErr(warning.rendered);
    }
    SZL_RETURN_IF_ERROR(PrintInspections(flags, driver->compiled()));
  }
  if (failure) {
    PrintErr(failure->rendered);
    return AlreadyReported();
  }
  driver->options().runs_finally = flags.save.empty();
  return driver;
}

Result<const JobReport*> AwaitReport(Driver& driver) {
  const JobReport& report = driver.Wait();
  if (!report.failure) return &report;
  SZL_RETURN_IF_ERROR(PrintOut(report.printed));
  PrintErr(report.failure->rendered);
  return AlreadyReported();
}

void PrintNotices(std::span<const std::string> notices) {
  for (const std::string& notice : notices)
    PrintErr(fmt::format("szl: note: {}\n", Printable(notice)));
}

}  // namespace szl
