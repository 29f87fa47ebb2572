#include "cli/cluster/cluster.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "buckets/client.h"
#include "check/front_end.h"
#include "cli/cluster/task.h"
#include "cli/options.h"
#include "cli/results/result_writer.h"
#include "cli/run/start.h"
#include "driver/compile_query.h"
#include "job/required_fields.h"
#include "job/table_choice.h"
#include "os/file.h"
#include "os/process.h"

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

// Reports before submitting what would otherwise fail only after the job has run.
Status CheckJob(const Flags& flags, Driver& driver) {
  if (flags.inputs.empty()) return Error("no input: name files, folders or globs");
  if (std::ranges::count(flags.inputs, "-") != 0) {
    return Error("a cluster cannot read standard input");
  }
  if (driver.compiled().traits.lists_open_fields &&
      driver.spec().inputs.size() != flags.inputs.size())
    return Error("`*` needs the fields of inputs that are not on this machine; name the columns");
  if (!flags.output.empty()) return {};
  SZL_ASSIGN_OR_RETURN(ResultWriter writer,
                       ResultWriter::Prepare(flags, /*adapt_to_terminal=*/true));
  const Program& program = *driver.compiled().program;
  for (const std::string& path : flags.files) program.library().side_files->Add(path);
  writer.Protect(InputFiles(flags.inputs, program.library().side_files));
  return writer.Check(ShownTables(program.tables(), driver.options().table_uses));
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
    submission.AddFlag("dump", "e", *flags.e);
  } else {
    submission.AddFlag("dump", "program", fs::absolute(compiled.path).string());
  }
  for (const std::string& folder : flags.szl_includepath)
    submission.AddFlag("dump", "szl_includepath", folder);
  for (const std::string& setting : flags.set) submission.AddFlag("dump", "set", setting);
  for (const std::string& name : flags.table_output)
    submission.AddFlag("dump", "table_output", name);
  if (flags.ignore_undefs) submission.Add("dump", "--ignore_undefs");
  if (flags.max_undefs) submission.AddFlag("dump", "max_undefs", *flags.max_undefs);
  if (flags.seed) submission.AddFlag("dump", "seed", *flags.seed);
}

// The tasks run the query's program, and their state lines carry what the last stage needs.
void AddQuery(const CompiledProgram& compiled, Submission& submission) {
  submission.AddFlag("map", "e", compiled.query_text);
  for (const std::string& flag : InputFlagsOf(compiled.query)) submission.Add("map", flag);
  submission.AddFlag("map", "task_query", compiled.query.text);
  submission.AddFlag("map", "task_finisher", compiled.query.finisher);
  for (const query::UnseenField& field : compiled.traits.unseen_fields)
    submission.AddFlag("map", "task_field", KeyOfRequiredField(field.path, field.is_late));
  for (const std::string& path : compiled.side_files) submission.Add("files", path);
}

void AddStages(const CommandLine& line, const CompiledProgram& compiled, Submission& submission) {
  for (const std::string_view stage : {"map", "reduce", "dump"}) submission.Add(stage, stage);
  submission.AddFlag("map", "threads", kTaskThreads);
  submission.AddFlag("map", "memory_limit", kTaskMemoryMb);
  if (!line.flags.restrict) submission.AddFlag("dump", "effects", "run");
  for (const std::string_view stage : {"map", "dump"})
    submission.AddFlag(stage, "timezone", ZoneOf(line.flags));
  if (line.flags.query) {
    AddQuery(compiled, submission);
  } else {
    AddFinally(line.flags, compiled, submission);
  }
  for (const CommandLine::GivenFlag& flag : line.given) {
    for (const std::string_view stage : StagesOf(*flag.info)) {
      submission.AddFlag(stage, flag.info->name, flag.value);
    }
  }
}

void AddShippedFiles(const Flags& flags, const CompiledProgram& compiled, Submission& submission) {
  if (!compiled.path.empty()) submission.AddFlag("map", "program", Relative(compiled.path));
  for (const std::string& folder : flags.szl_includepath) {
    submission.AddFlag("map", "szl_includepath", Relative(folder));
  }
  for (const std::string& path : compiled.program->checked().files_read) {
    submission.Add("sources", path);
  }
  for (const std::string& path : flags.files) submission.Add("files", path);
  for (const std::string& path : flags.plugin) {
    submission.Add("plugins", fs::absolute(path).string());
    for (const std::string_view stage : {"map", "reduce", "dump"}) {
      submission.AddFlag(stage, "plugin", Relative(path));
    }
  }
  const std::string jit = InstalledPath("lib/szl/szl-jit.so");
  if (flags.native != NativeMode::kNever && File::Open(jit).ok()) submission.Add("modules", jit);
  if (compiled.input.format->columnar) submission.Add("modules", InstalledPath(kArrowModule));
  // Tasks may read side files from URLs.
  const std::string buckets = InstalledPath(kBucketsModule);
  if (File::Open(buckets).ok()) submission.Add("modules", buckets);
}

// Only the variables that the program names are shipped, since the others may be secrets.
Status AddVariables(const CompiledProgram& compiled, Submission& submission) {
  const VariableUse& use = *compiled.program->library().variable_use;
  for (const std::string& name : use.names) submission.Add("variables", name);
  if (!use.has_computed_name) return {};
  return Error(
      "a name for getenv() is computed, so its variable cannot be sent to the tasks; write the "
      "name out, or use --set");
}

void AddJobOptions(const Flags& flags, const CompiledProgram& compiled, Submission& submission) {
  for (const std::string& input : flags.inputs) submission.AddJobOption("input", input);
  for (const TableDeclaration& table : compiled.program->tables()) {
    if (table.type->table_kind == "mrcounter") submission.AddJobOption("counter", table.name);
  }
  submission.AddJobOption("split_size", flags.split_size.value_or(kSplitMb) << 20);
  const Splitting splitting = SplittingOf(compiled.input, *compiled.program);
  if (splitting == Splitting::kNone) submission.AddJobOption("splitting", "NONE");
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
Result<JobSpec> SpecOfClusterQuery(const CommandLine& line) {
  JobSpec spec = line.flags;
  spec.may_print_lines = MayPrintLines(line.flags);
  for (const std::string& input : line.operands) {
    const std::string path = input.starts_with("file://") ? input.substr(7) : input;
    if (path != kStandardInputPath && InfoOf(path).ok()) spec.inputs.push_back(path);
  }
  if (spec.inputs.empty() && !HasFormat(spec) && spec.pattern.empty())
    return Error("--query needs --format or --pattern, since no input is on this machine");
  return spec;
}

Status Submit(std::string_view engine, CommandLine line) {
  Flags& flags = line.flags;
  SZL_ASSIGN_OR_RETURN(JobSpec spec, flags.query ? SpecOfClusterQuery(line) : SpecOfProgram(line));
  flags.inputs = flags.query ? line.operands : spec.inputs;
  SZL_ASSIGN_OR_RETURN(const std::unique_ptr<Driver> driver, PrepareJob(flags, std::move(spec)));
  const CompiledProgram& compiled = driver->compiled();
  if (!flags.execute) return {};
  SZL_RETURN_IF_ERROR(CheckJob(flags, *driver));

  Submission submission(engine);
  AddStages(line, compiled, submission);
  AddShippedFiles(flags, compiled, submission);
  SZL_RETURN_IF_ERROR(AddVariables(compiled, submission));
  AddJobOptions(flags, compiled, submission);
  return submission.Execute();
}

}  // namespace

Status SparkCommand(const CommandLine& line) { return Submit("spark", line); }

Status HadoopCommand(const CommandLine& line) { return Submit("hadoop", line); }

}  // namespace szl
