#include "cli/cluster/cluster.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "check/front_end.h"
#include "cli/cluster/task.h"
#include "cli/options.h"
#include "cli/results/result_writer.h"
#include "cli/run/compile.h"
#include "job/table_choice.h"
#include "os/file.h"
#include "os/process.h"
#include "os/standard_streams.h"
#include "output/safe_text.h"

namespace szl {
namespace {

namespace fs = std::filesystem;

// A task shares its machine, and has been given one core and little memory.
constexpr int64_t kTaskThreads = 1;
constexpr int64_t kTaskMemoryMb = 256;
// Starting a task takes about as long as reading a tenth of this.
constexpr int64_t kSplitMb = 1024;

// The arguments of submit.sh, which describes the lists.
class Submission {
 public:
  explicit Submission(std::string_view engine) {
    arguments_ = {"bash", InstalledPath("share/szl/cluster/submit.sh"), std::string(engine)};
    Add("szl", ProgramPath());
  }

  void Add(std::string_view list, std::string_view item) {
    arguments_.push_back(fmt::format("{}={}", list, item));
  }
  void AddFlag(std::string_view list, std::string_view name, const auto& value) {
    Add(list, fmt::format("--{}={}", name, value));
  }
  void AddJobOption(std::string_view name, const auto& value) {
    Add("job", fmt::format("{}={}", name, value));
  }

  Status Execute() {
    if (!File::Open(arguments_[1]).ok()) {
      return Error("this installation of szl lacks {}", arguments_[1]);
    }
    return ReplaceProcess(arguments_);
  }

 private:
  std::vector<std::string> arguments_;
};

// Only a relative name means the same file in the bundle as it does here.
std::string Relative(const fs::path& path) {
  return path.is_absolute() ? path.lexically_relative(fs::current_path()) : path;
}

// Finds now what would otherwise fail only after the job.
Status CheckJob(const Flags& flags, const CompiledProgram& compiled) {
  if (compiled.inputs.empty()) return Error("no input: name files, folders or globs");
  if (std::ranges::count(compiled.inputs, "-") != 0) {
    return Error("a cluster cannot read standard input");
  }

  std::vector<std::string> names = ChosenTableNames(flags);
  if (names.empty()) names = {"*"};
  SZL_ASSIGN_OR_RETURN(const std::vector<TableUse> uses,
                       ChooseTables(*compiled.program, names, /*star_is_all=*/false));
  if (!flags.output.empty()) return {};
  SZL_ASSIGN_OR_RETURN(const ResultWriter writer,
                       ResultWriter::Prepare(flags, /*adapt_to_terminal=*/true));
  return writer.Check(ShownTables(compiled.program->tables(), uses), compiled.inputs);
}

// The stages to which a flag is passed as it was typed.
std::vector<std::string_view> StagesOf(const FlagInfo& flag) {
  const std::string_view name = flag.name;
  if (name == "program" || name == "szl_includepath" || name == "stats" || name == "timezone")
    return {};
  if (name == "restrict" || name == "memory_limit") return {"map", "dump"};
  if (name == "save" || name == "temp_dir" || flag.group == kPrinting) return {"dump"};
  if ((flag.group & (kProgram | kInput | kEvaluation | kRunning | kTables)) != 0) return {"map"};
  return {};
}

// `finally` runs on this machine, in the last stage.
void AddFinally(const Flags& flags, const CompiledProgram& compiled, Submission& submission) {
  if (compiled.program->checked().tree.finally_blocks.empty() || !flags.save.empty()) return;
  if (compiled.path.empty()) {
    submission.AddFlag("dump", "e", flags.e.value_or(compiled.query_text));
  } else {
    submission.AddFlag("dump", "program", fs::absolute(compiled.path).string());
  }
  for (const auto& [name, values] :
       {std::pair("szl_includepath", &flags.szl_includepath), std::pair("set", &flags.set),
        std::pair("table_output", &flags.table_output)}) {
    for (const std::string& value : *values) submission.AddFlag("dump", name, value);
  }
  if (flags.ignore_undefs) submission.Add("dump", "--ignore_undefs");
  if (flags.max_undefs) submission.AddFlag("dump", "max_undefs", *flags.max_undefs);
  if (flags.seed) submission.AddFlag("dump", "seed", *flags.seed);
}

void AddStages(const CommandLine& line, const CompiledProgram& compiled, Submission& submission) {
  for (const std::string_view stage : {"map", "reduce", "dump"}) submission.Add(stage, stage);
  submission.AddFlag("map", "threads", kTaskThreads);
  submission.AddFlag("map", "memory_limit", kTaskMemoryMb);
  if (!line.flags.restrict) submission.AddFlag("dump", "effects", "run");
  if (!line.flags.timezone.empty()) {
    for (const std::string_view stage : {"map", "dump"})
      submission.AddFlag(stage, "timezone", ZoneOf(line.flags));
  }
  if (!compiled.query_text.empty()) {
    submission.AddFlag("map", "e", compiled.query_text);
    submission.AddFlag("map", "format", compiled.input.format->name);
    if (!compiled.input.has_header) submission.Add("map", "--noheader");
    if (!compiled.input.json_root.empty())
      submission.AddFlag("map", "json_root", compiled.input.json_root);
  }
  AddFinally(line.flags, compiled, submission);
  for (const CommandLine::GivenFlag& flag : line.given) {
    for (const std::string_view stage : StagesOf(*flag.info)) {
      submission.AddFlag(stage, flag.info->name, flag.value);
    }
  }
}

void AddShippedFiles(const Flags& flags, const CompiledProgram& compiled, Submission& submission) {
  if (!compiled.path.empty()) submission.AddFlag("map", "program", Relative(compiled.path));
  for (const std::string& folder : SplitAtCommas(flags.szl_includepath)) {
    submission.AddFlag("map", "szl_includepath", Relative(folder));
  }
  for (const std::string& path : compiled.program->checked().files_read) {
    submission.Add("sources", path);
  }
  for (const std::string& path : SplitAtCommas(flags.files)) submission.Add("files", path);
  for (const std::string& path : SplitAtCommas(flags.plugin)) {
    submission.Add("plugins", fs::absolute(path).string());
    for (const std::string_view stage : {"map", "reduce", "dump"}) {
      submission.AddFlag(stage, "plugin", Relative(path));
    }
  }
  const std::string jit = InstalledPath("lib/szl/szl-jit.so");
  if (flags.native != NativeMode::kNever && File::Open(jit).ok()) submission.Add("modules", jit);
  if (compiled.input.format->columnar) submission.Add("modules", InstalledPath(kArrowModule));
}

// Only the variables that the program names are shipped, since the others may be secrets.
void AddVariables(const CompiledProgram& compiled, Submission& submission) {
  const VariableUse& use = *compiled.program->library().variable_use;
  for (const std::string& name : use.names) submission.Add("variables", name);
  if (use.has_computed_name) {
    PrintErr(
        "szl: note: a name for getenv() is computed, so each task looks for it in its own "
        "environment; write the name out, or use --set\n");
  }
}

void AddJobOptions(const Flags& flags, const CompiledProgram& compiled, Submission& submission) {
  for (const std::string& input : compiled.inputs) submission.AddJobOption("input", input);
  for (const TableDeclaration& table : compiled.program->tables()) {
    if (table.type->table_kind == "mrcounter") submission.AddJobOption("counter", table.name);
  }
  submission.AddJobOption("split_size", flags.split_size.value_or(kSplitMb) << 20);
  const Splitting splitting = SplittingOf(compiled.input, *compiled.program);
  if (splitting == Splitting::kNone) submission.AddJobOption("whole_files", true);
  if (splitting == Splitting::kRunOn) submission.AddJobOption("splitting", "RUN_ON");
  if (splitting == Splitting::kHeader) submission.AddJobOption("splitting", "HEADER");
  for (const std::string& glob : compiled.input.include) submission.AddJobOption("include", glob);
  for (const std::string& glob : compiled.input.exclude) submission.AddJobOption("exclude", glob);
  if (flags.reducers) submission.AddJobOption("reducers", *flags.reducers);
  if (flags.max_undefs) submission.AddJobOption("max_undefs", *flags.max_undefs);
  if (flags.stats) submission.AddJobOption("stats", true);
  if (!flags.output.empty()) submission.AddJobOption("output", flags.output);

  for (const std::string& setting : flags.conf) submission.Add("settings", setting);
  if (!flags.master.empty()) submission.Add("settings", "spark.master=" + flags.master);
  if (flags.dry_run) submission.Add("dry_run", "");
}

// A query can sample only the inputs that this machine has too.
Result<CompiledProgram> CompileClusterQuery(const CommandLine& line) {
  std::vector<std::string> local;
  for (const std::string& input : line.operands) {
    const std::string path = input.starts_with("file://") ? input.substr(7) : input;
    if (path != kStandardInputPath && InfoOf(path).ok()) local.push_back(path);
  }
  if (local.empty() && !HasFormat(line.flags) && line.flags.pattern.empty())
    return Error("--query needs --format or --pattern, since no input is on this machine");
  SZL_ASSIGN_OR_RETURN(CompiledProgram compiled,
                       CompileQuery(line.flags, line.flags.query, line.operands, local));
  for (const std::string& notice :
       line.flags.quiet ? std::vector<std::string>() : compiled.notices.Messages())
    PrintErr(fmt::format("szl: note: {}\n", Printable(notice)));
  return compiled;
}

Status Submit(std::string_view engine, CommandLine line) {
  const bool is_query = !line.flags.query.empty();
  if (is_query && line.flags.timezone.empty()) line.flags.timezone = "UTC";
  SZL_ASSIGN_OR_RETURN(const CompiledProgram compiled,
                       is_query ? CompileClusterQuery(line) : CompileProgram(line));
  if (!line.flags.execute) return {};
  SZL_RETURN_IF_ERROR(CheckJob(line.flags, compiled));

  Submission submission(engine);
  AddStages(line, compiled, submission);
  AddShippedFiles(line.flags, compiled, submission);
  AddVariables(compiled, submission);
  AddJobOptions(line.flags, compiled, submission);
  return submission.Execute();
}

}  // namespace

Status SparkCommand(const CommandLine& line) { return Submit("spark", line); }

Status HadoopCommand(const CommandLine& line) { return Submit("hadoop", line); }

}  // namespace szl
