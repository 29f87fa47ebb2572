#include "cli/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "check/front_end.h"
#include "cli/cluster/cluster.h"
#include "cli/explain.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/plugins.h"
#include "cli/results/info.h"
#include "cli/results/results.h"
#include "cli/run/describe.h"
#include "cli/run/run.h"
#include "job/errors.h"
#include "os/standard_streams.h"

namespace szl {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

constexpr std::string_view kVersionLine = "szl " SZL_VERSION "\n";

constexpr OptionGroups kJob = kProgram | kInput | kEvaluation | kRunning;
constexpr OptionGroups kResults = kTables | kSaving | kPrinting;

// clang-format off
constexpr Command kCommands[] = {
  {"", "PROGRAM [FILE...]", "run as google/szl does, echoing emits", kJob | kResults | kLive | kLoading | kInspection, PlainCommand},
  {"query", "QUERY [FILE...]", "answer a question in one line; see szl help query",
   kQuery | kInput | kEvaluation | kRunning | kResults | kLive | kInspection, QueryCommand},
  {"describe", "FILE...", "name the format and its fields, and start a program", kQuery | kInput, DescribeCommand},
  {"run", "PROGRAM [FILE...]", "run a program, and print its tables", kJob | kResults | kLive | kLoading | kInspection, RunCommand},
  {"dump", "RESULT...", "print saved results, merged", kProgram | kEvaluation | kResults | kLoading | kMerging | kEffects, DumpCommand},
  {"merge", "RESULT... --save=FILE", "combine saved results", kTables | kSaving | kLoading | kMerging, MergeCommand},
  {"info", "RESULT...", "say what saved results hold", 0, InfoCommand},
  {"map", "PROGRAM [FILE...]", "a stage of a cluster job: records to state lines", kJob | kTables | kTask, MapCommand},
  {"reduce", "[FILE...]", "the next stage: merge sorted state lines", 0, ReduceCommand},
  {"spark", "PROGRAM INPUT...", "run on Apache Spark", kJob | kResults | kInspection | kQuery | kCluster | kSpark, SparkCommand},
  {"hadoop", "PROGRAM INPUT...", "run on Hadoop MapReduce", kJob | kResults | kInspection | kQuery | kCluster, HadoopCommand},
};
// clang-format on

// Removes the command's name from the operands. `szl help run` means `szl run --help`.
const Command& TakeCommand(CommandLine& line) {
  if (!line.operands.empty() && !line.starts_with_program && line.operands.front() == "help") {
    line.flags.help = true;
    line.operands.erase(line.operands.begin());
  }
  if (line.operands.empty() || line.starts_with_program) return kCommands[0];
  const Command* named = std::ranges::find(kCommands, line.operands.front(), &Command::name);
  if (named == std::end(kCommands) || named->name.empty()) return kCommands[0];
  line.operands.erase(line.operands.begin());
  return *named;
}

Status CheckFlagsApply(const Command& command, const CommandLine& line) {
  for (const CommandLine::GivenFlag& flag : line.given) {
    if ((flag.info->group & (command.flags | kGeneral)) != 0) continue;
    return Error("--{} does not apply to {}", flag.info->name, FullName(command));
  }
  if (!line.flags.rename.empty() && (command.flags & kLive) != 0 && line.flags.resume.empty())
    return Error("--rename needs --resume, or else `szl dump` or `szl merge`");
  const bool infers_format =
      command.run == QueryCommand || command.run == DescribeCommand || line.flags.query;
  return CheckFlagValues(line.flags, infers_format);
}

Status Execute(const Command& command, const CommandLine& line) {
  const Flags& flags = line.flags;
  if (flags.help) return PrintOut(Help(command));
  const bool has_work = flags.e || flags.program || flags.explain || !line.operands.empty();
  if (flags.version || ((flags.V || flags.info) && !has_work)) return PrintOut(kVersionLine);
  // As in the original, these two do not stop the run.
  if (flags.V) PrintErr(kVersionLine);
  if (flags.info) SZL_RETURN_IF_ERROR(PrintOut(kVersionLine));
  SZL_RETURN_IF_ERROR(LoadPlugins(flags.plugin));
  if (flags.explain) {
    LoadIntrinsics();
    SZL_ASSIGN_OR_RETURN(const std::string explanation, Explain(*flags.explain));
    return PrintOut(explanation);
  }
  return command.run(line);
}

int Fail(const Status& status, int exit_status) {
  PrintErr(RenderError(status));
  return exit_status;
}

}  // namespace

std::span<const Command> AllCommands() { return kCommands; }

std::string FullName(const Command& command) {
  return command.name.empty() ? "szl" : fmt::format("szl {}", command.name);
}

int Main(std::span<const std::string_view> arguments) {
  if (arguments.empty()) {
    PrintErr(Usage() + "\nszl --help lists the flags.\n");
    return kExitUsage;
  }
  Result<CommandLine> line = ParseCommandLine(arguments);
  if (!line.ok()) return Fail(line.status(), kExitUsage);
  const Command& command = TakeCommand(*line);
  line->flags.is_original = command.name.empty();
  if (const Status usage = CheckFlagsApply(command, *line); !usage.ok()) {
    return Fail(usage, kExitUsage);
  }
  Status status = Execute(command, *line);
  std::fflush(stdout);  // A plugin may have printed.
  if (status.ok()) status = CloseStandardOutput();
  return status.ok() ? 0 : Fail(status, kExitFailure);
}

}  // namespace szl
