#include "driver/compile.h"

#include <utility>

#include "check/front_end.h"
#include "driver/compile_query.h"
#include "driver/finisher.h"
#include "driver/saved_settings.h"
#include "os/file.h"
#include "os/file_set.h"

namespace szl {
namespace {

FrontEndOptions FrontEndOptionsOf(const JobSpec& spec, const Lineage& earlier) {
  FrontEndOptions options = {.include_paths = spec.szl_includepath,
                             .library = LibraryOptionsOf(spec, earlier)};
  for (const std::string& setting : spec.set) {
    const size_t equals = setting.find('=');
    options.settings[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  return options;
}

std::optional<JobFailure> Load(const JobSpec& spec, std::unique_ptr<CheckedProgram> checked,
                               const LibraryOptions& library, CompiledProgram& compiled) {
  if (!checked->ok) return FailureOf(*checked);
  for (const std::string& path : checked->files_read) library.side_files->Add(path);
  const EngineOptions engine = {.native = spec.is_only_checked ? NativeMode::kNever : spec.native,
                                .ignore_undefs = spec.ignore_undefs || spec.max_undefs.has_value(),
                                .check_leaks = spec.check_leaks,
                                .profile = spec.profile};
  compiled.program = std::make_shared<Program>(std::move(checked), library, engine);
  if (engine.native != NativeMode::kAlways) return std::nullopt;
  const Status native = compiled.program->native_status();
  if (native.ok()) return std::nullopt;
  return JobFailure::Of(JobFailure::Code::kCompile, Error("--native=always: {}", native.message()));
}

// Messages about a program that was written for a query show the query instead.
std::optional<Generator> GeneratorOf(const QueryRecord& query) {
  return query.text.empty() ? std::nullopt : std::optional(Generator{kQueryName, query.text});
}

std::optional<JobFailure> CompileProgram(const JobSpec& spec, const Lineage& earlier,
                                         CompiledProgram& compiled) {
  FrontEndOptions options = FrontEndOptionsOf(spec, earlier);
  SourceFile source = {std::string(spec.name_of_text), spec.e, GeneratorOf(spec.origin_of_text)};
  if (spec.program) {
    compiled.path = FindProgram(*spec.program, spec.szl_includepath).value_or(*spec.program);
    source.path = compiled.path;
  }
  compiled.input = InputOptionsOf(spec);
  compiled.query = spec.origin_of_text;
  std::unique_ptr<CheckedProgram> checked = CheckProgram({source}, options);
  if (checked->ok && spec.tables) {
    const Result<Settings> recalled = RecallSettings(*checked, earlier);
    if (!recalled.ok()) return JobFailure::Of(JobFailure::Code::kOptions, recalled.status());
    options.settings.insert(recalled->begin(), recalled->end());
    if (!recalled->empty()) checked = CheckProgram({source}, options);
  }
  return Load(spec, std::move(checked), options.library, compiled);
}

std::optional<JobFailure> CompileQuery(const JobSpec& spec, const Lineage& earlier,
                                       const KeepsWaiting& keeps_waiting,
                                       CompiledProgram& compiled) {
  const FrontEndOptions options = FrontEndOptionsOf(spec, earlier);
  Result<CheckedQuery> checked = ExpandQuery(spec, earlier, options, keeps_waiting, compiled);
  if (!checked.ok()) return JobFailure::Of(JobFailure::Code::kInput, checked.status());
  return Load(spec, std::move(checked->program), options.library, compiled);
}

std::optional<JobFailure> CompileFinisher(const JobSpec& spec, const Lineage& saved,
                                          CompiledProgram& compiled) {
  const FrontEndOptions options = FrontEndOptionsOf(spec, saved);
  std::unique_ptr<CheckedProgram> checked = CheckFinisher(saved.query, options);
  if (checked->ok && !spec.trusts_saved_query && !IsConfined(*checked, saved.query)) {
    return JobFailure::Of(
        JobFailure::Code::kCompile,
        Error("after its grouping, the saved query `{}` reads the environment, or a file that is "
              "not as it was; --effects=run lets it",
              saved.query.text));
  }
  compiled.input = InputOptionsOf(spec);
  compiled.query = saved.query;
  return Load(spec, std::move(checked), options.library, compiled);
}

}  // namespace

std::optional<JobFailure> Compile(const JobSpec& spec, const Lineage& earlier,
                                  const KeepsWaiting& keeps_waiting, CompiledProgram& compiled) {
  const bool has_program = spec.e || spec.program;
  if (has_program && !spec.query) return CompileProgram(spec, earlier, compiled);
  if (spec.query && !has_program) return CompileQuery(spec, earlier, keeps_waiting, compiled);
  if (!has_program && spec.tables && !earlier.query.finisher.empty())
    return CompileFinisher(spec, earlier, compiled);
  return JobFailure::Of(JobFailure::Code::kOptions,
                        Error("a job needs either a program or a query"));
}

std::optional<std::string> FindProgram(const std::string& name,
                                       std::span<const std::string> folders) {
  if (name != kStandardInputPath && InfoOf(name).ok()) return name;
  if (name.starts_with('/')) return std::nullopt;
  for (const std::string& folder : folders) {
    if (std::string path = fmt::format("{}/{}", folder, name); InfoOf(path).ok()) return path;
  }
  return std::nullopt;
}

std::vector<std::string> PathsOf(const JobSpec& spec) {
  return spec.row_stream ? std::vector<std::string>{"<frame>"} : spec.inputs;
}

}  // namespace szl
