#include "driver/compile.h"

#include <thread>
#include <utility>

#include "check/front_end.h"
#include "driver/saved_settings.h"
#include "os/file.h"
#include "os/file_set.h"
#include "query/query.h"
#include "query/saved_guesses.h"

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

std::optional<JobFailure> CompileProgram(const JobSpec& spec, const Lineage& earlier,
                                         CompiledProgram& compiled) {
  FrontEndOptions options = FrontEndOptionsOf(spec, earlier);
  SourceFile source = {std::string(spec.name_of_text), spec.e};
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
  constexpr std::chrono::milliseconds kLookInterval(100);
  const FrontEndOptions options = FrontEndOptionsOf(spec, earlier);
  SampleRequest request = {HasFormat(spec), spec.pattern, options.library};
  request.may_be_empty = spec.follow || !spec.resume.empty();
  Result<SavedGuesses> guesses = SavedGuesses();
  if (!earlier.query.text.empty()) {
    guesses = SavedGuesses::Of(earlier.query);
    if (!guesses.ok()) return JobFailure::Of(JobFailure::Code::kInput, guesses.status());
    request.earlier = &*guesses;
  }
  for (;; std::this_thread::sleep_for(kLookInterval)) {
    compiled.input = InputOptionsOf(spec);
    const Result<InputSample> sample = SampleInput(PathsOf(spec), compiled.input, request);
    if (!sample.ok()) return JobFailure::Of(JobFailure::Code::kInput, sample.status());
    CheckedQuery checked = CheckQuery(*spec.query, *sample, options);
    const bool lacks_format =
        sample->is_blank && spec.follow && !spec.is_only_checked && !compiled.input.sampled_pipe &&
        (checked.uses_fields || (checked.program->ok && !spec.resume.empty()));
    if (lacks_format && !keeps_waiting) {
      return JobFailure::Of(JobFailure::Code::kInput,
                            Error("the log has no line yet to tell its format by"));
    }
    if (lacks_format && keeps_waiting()) continue;
    compiled.query_text = std::move(checked.text);
    compiled.query = std::move(checked.record);
    compiled.notices = std::move(checked.notices);
    compiled.is_input_blank = sample->is_blank;
    return Load(spec, std::move(checked.program), options.library, compiled);
  }
}

// Results may come from anyone, so the program that they carry reaches nothing outside them
// unasked.
std::optional<JobFailure> CompileFinisher(const JobSpec& spec, const Lineage& saved,
                                          CompiledProgram& compiled) {
  const SourceFile source = {"<saved query>", saved.query.finisher};
  FrontEndOptions options = FrontEndOptionsOf(spec, saved);
  options.may_include = false;
  FrontEndOptions restricted = options;
  restricted.library.restricted = true;
  std::unique_ptr<CheckedProgram> checked =
      CheckProgram({source}, spec.trusts_saved_query ? options : restricted);
  if (!checked->ok && CheckProgram({source}, options)->ok) {
    return JobFailure::Of(JobFailure::Code::kCompile,
                          Error("the saved query `{}` reads a file or the environment after its "
                                "grouping; --effects=run lets it",
                                saved.query.text));
  }
  compiled.input = InputOptionsOf(spec);
  compiled.query = saved.query;
  return Load(spec, std::move(checked), options.library, compiled);
}

// A query that 1.1 saved. It is restricted, since results may come from anyone.
std::optional<JobFailure> CompileSavedQuery(JobSpec spec, const Lineage& saved,
                                            CompiledProgram& compiled) {
  const Result<SavedGuesses> guesses = SavedGuesses::Of(saved.query);
  if (!guesses.ok()) return JobFailure::Of(JobFailure::Code::kInput, guesses.status());
  spec.restrict = true;
  spec.query = saved.query.text;
  spec.pattern = guesses->pattern;
  spec.log_format = guesses->log_format;
  return CompileQuery(spec, saved, /*keeps_waiting=*/nullptr, compiled);
}

}  // namespace

std::optional<JobFailure> Compile(const JobSpec& spec, const Lineage& earlier,
                                  const KeepsWaiting& keeps_waiting, CompiledProgram& compiled) {
  const bool has_program = spec.e || spec.program;
  if (has_program && !spec.query) return CompileProgram(spec, earlier, compiled);
  if (spec.query && !has_program) return CompileQuery(spec, earlier, keeps_waiting, compiled);
  if (!has_program && spec.tables && !earlier.query.finisher.empty())
    return CompileFinisher(spec, earlier, compiled);
  if (!has_program && spec.tables && !earlier.query.text.empty())
    return CompileSavedQuery(spec, earlier, compiled);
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
