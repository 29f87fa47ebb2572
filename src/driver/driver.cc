#include "driver/driver.h"

#include <algorithm>
#include <set>

#include "check/front_end.h"
#include "driver/compile_query.h"
#include "driver/migration.h"
#include "job/reports/profile.h"
#include "job/required_fields.h"
#include "job/table_choice.h"
#include "os/resources.h"

namespace szl {
namespace {

JobFailure BadOptions(const Status& status) {
  return JobFailure::Of(JobFailure::Code::kOptions, status);
}

Status CheckLiveInputs(const JobSpec& spec) {
  if (!spec.rename.empty() && spec.resume.empty() && !spec.tables)
    return Error("--rename needs --resume");
  if (!spec.inputs.empty() || spec.is_only_checked || !IsLive(spec)) return {};
  return Error("--{} needs files or folders to read", spec.follow ? "follow" : "resume");
}

// The program that finishes saved results may not be the one that filled them, and would then take
// a table that they lack for an empty one.
Status CheckHasTablesOfFinally(const Program& program, const Results& saved) {
  std::set<size_t> filled;
  for (const tree::FinallyBlock& block : program.checked().tree.finally_blocks) {
    for (const size_t table : block.reads) {
      const std::string& name = program.tables()[table].name;
      if (filled.contains(table) || FindTable(saved, name).ok()) continue;
      return Error(
          "`finally` reads `{0}`, which the results lack; if it has been renamed, give "
          "--rename=OLD={0}",
          name);
    }
    filled.insert(block.emits_to.begin(), block.emits_to.end());
  }
  return {};
}

std::vector<std::string> QueryFlagsOf(const JobSpec& spec) {
  std::vector<std::string> flags;
  if (!spec.pattern.empty()) flags.push_back("--pattern=" + spec.pattern);
  if (!spec.since.empty()) flags.push_back("--since=" + spec.since);
  if (!spec.until.empty()) flags.push_back("--until=" + spec.until);
  if (!spec.decimal.empty()) flags.push_back("--decimal=" + spec.decimal);
  return flags;
}

std::map<std::string, JobFailure> RequiredFieldsOf(const std::string& query,
                                                   const query::PlanTraits& traits) {
  Sources sources;
  const uint32_t file = sources.Add(kQueryName, query).file;
  std::map<std::string, JobFailure> required;
  for (const query::UnseenField& field : traits.unseen_fields) {
    const std::string remedy = fmt::format(", or to allow for that, write `orelse({}, absent)`",
                                           sources.Text({file, field.span.begin, field.span.end}));
    const Fault fault = {
        {file, field.span.begin, field.span.end},
        field.is_extracted
            ? fmt::format("no record had the field `{}`, nor had the text that `extract` read; "
                          "check its spelling{}",
                          field.path, remedy)
            : fmt::format("no record had the field `{}`; {}", field.path, field.advice)};
    required[KeyOfRequiredField(field.path, field.is_late)] =
        FailureAt(sources, fault, JobFailure::Code::kInput);
  }
  return required;
}

std::string DescribeStats(const Program& program, const JobReport& report) {
  return fmt::format("szl: {}\nszl: {}, {}, peak memory {}\n", DescribeTotals(report.totals),
                     CountOf(report.workers, "thread"),
                     program.is_native() ? "native code" : "interpreted",
                     DescribeBytes(MeasureResourceUsage().peak_memory));
}

}  // namespace

std::optional<JobFailure> Driver::Prepare(const WaitHooks& hooks) {
  for (const Status& status : {CheckSpec(spec_, spec_.query.has_value()), CheckLiveInputs(spec_)}) {
    if (!status.ok()) return BadOptions(status);
  }
  std::optional<ResumedState> state;
  if (!spec_.resume.empty() && !spec_.is_only_checked) {
    Result<ResumedState> opened = ResumedState::Open(spec_, hooks.on_locked_state);
    if (!opened.ok()) return JobFailure::Of(JobFailure::Code::kInput, opened.status());
    state = *std::move(opened);
  }
  if (spec_.tables && spec_.tables->unfinished) spec_.tables = Results(*spec_.tables->unfinished);
  std::optional<Results>& earlier = state ? state->results() : spec_.tables;
  if (auto failure = earlier ? CompileToGoOnFrom(*earlier, hooks)
                             : Compile(spec_, {}, hooks.on_blank_log, compiled_))
    return failure;
  if (auto failure = SettleOptions()) return failure;
  if (!state) return std::nullopt;

  if (auto failure = state->Attach(spec_, *compiled_.program, options_)) return failure;
  // A format that was guessed from nothing must not bind later runs, and must not be used on what
  // arrives meanwhile.
  if (compiled_.is_input_blank) {
    options_.checkpoint = [](const Results&) { return Status(); };
    options_.input.end_record = 0;
  }
  state_ = std::move(state);
  return std::nullopt;
}

std::optional<JobFailure> Driver::CompileToGoOnFrom(Results& earlier, const WaitHooks& hooks) {
  const Result<std::optional<Migration>> migration = Migration::Begin(spec_, earlier);
  if (!migration.ok()) return JobFailure::Of(JobFailure::Code::kCompile, migration.status());
  if (spec_.query) {
    const Status adopted = AdoptInputFlags(earlier.lineage.query, spec_);
    if (!adopted.ok()) return BadOptions(adopted);
  }
  if (auto failure = Compile(spec_, earlier.lineage, hooks.on_blank_log, compiled_)) return failure;
  const Status migrated =
      *migration ? (*migration)->Finish(spec_, *compiled_.program, earlier) : Status();
  if (!migrated.ok()) return JobFailure::Of(JobFailure::Code::kCompile, migrated);
  return std::nullopt;
}

std::optional<JobFailure> Driver::SettleOptions() {
  const Program& program = *compiled_.program;
  options_ = {.paths = PathsOf(spec_),
              .input = compiled_.input,
              .resources = ResultOptionsOf(spec_),
              .seed = spec_.seed.value_or(0),
              .wraps_totals = spec_.is_original,
              .max_undefined_records = spec_.max_undefs,
              .trace_files = spec_.trace_files,
              .trace_input = spec_.trace_input,
              .query = compiled_.query,
              .query_flags = QueryFlagsOf(spec_),
              .period = compiled_.traits.period,
              .follows = spec_.follow,
              .window = spec_.window,
              .side_files = program.library().side_files};
  if (spec_.query && !IsLive(spec_))
    options_.required_fields = RequiredFieldsOf(*spec_.query, compiled_.traits);
  options_.heap_limit = HeapLimitFor(options_.resources);
  if (spec_.tables) {
    TakeTables();
    const Status has_tables = CheckHasTablesOfFinally(program, *options_.resumed);
    if (!has_tables.ok()) return JobFailure::Of(JobFailure::Code::kInput, has_tables);
  }

  std::vector<std::string> names = spec_.table_output;
  if (names.empty() && !spec_.echoes_by_default) names = {"*"};
  Result<std::vector<TableUse>> uses = ChooseTables(program, names, spec_.star_takes_predeclared);
  if (!uses.ok()) return BadOptions(uses.status());
  options_.table_uses = *std::move(uses);
  return CheckTableTypes(program, options_.table_uses);
}

// Tables that the program does not declare are passed on, unless some of its own were chosen.
void Driver::TakeTables() {
  options_.resumed = spec_.tables;
  std::erase_if(options_.resumed->tables, [&](const ResultTable& table) {
    const bool is_declared =
        std::ranges::count(compiled_.program->tables(), table.name, &TableDeclaration::name) != 0;
    return table.is_hidden() || (!is_declared && !spec_.table_output.empty());
  });
}

void Driver::Start() { job_ = std::make_unique<Job>(compiled_.program, std::move(options_)); }

std::optional<JobFailure> Driver::Launch() {
  if (std::optional<JobFailure> failure = Prepare()) return failure;
  options_.keeps_unfinished = true;
  Start();
  return std::nullopt;
}

bool Driver::WaitFor(std::chrono::milliseconds timeout) {
  for (; spec_.window && timeout > StepOfWindow(*spec_.window);
       timeout -= StepOfWindow(*spec_.window)) {
    if (job_->WaitFor(StepOfWindow(*spec_.window))) return true;
    std::ignore = job_->Snapshot(/*runs_finally=*/false);  // A failure shows in Wait.
  }
  return job_->WaitFor(timeout);
}

const JobReport& Driver::Wait() {
  if (spec_.window) WaitFor(std::chrono::milliseconds::max());
  const JobReport& report = job_->Wait();
  state_.reset();
  return report;
}

std::string Driver::Reports() {
  const JobReport& report = Wait();
  const Sources& sources = compiled_.program->checked().sources;
  std::string text = report.undefined.Summary(sources, report.totals.records);
  if (spec_.profile) text += DescribeProfile(*compiled_.program, report.profile);
  if (spec_.stats) text += DescribeStats(*compiled_.program, report);
  return text;
}

std::vector<std::string> Driver::Notices() {
  if (spec_.quiet) return {};
  szl::Notices notices = Wait().notices;
  if (!spec_.query) return notices.Messages();
  notices.Dismiss("nothing");  // That no record qualifies is an answer.
  // A live job names the fields for which any other would have failed.
  for (const std::string& name : notices.MissingFields()) {
    const auto is_named = [&](const query::UnseenField& field) {
      return name == '`' + field.path + '`';
    };
    if (!IsLive(spec_) || std::ranges::none_of(compiled_.traits.unseen_fields, is_named))
      notices.DismissMissingField(name);
  }
  return notices.Messages();
}

std::vector<std::string> Driver::Warnings() {
  std::vector<std::string> warnings;
  for (const Diagnostic& diagnostic : compiled_.program->checked().diagnostics)
    warnings.push_back(diagnostic.rendered);
  if (std::string reports = Reports(); !reports.empty()) warnings.push_back(std::move(reports));
  std::ranges::move(Notices(), std::back_inserter(warnings));
  return warnings;
}

std::chrono::milliseconds StepOfWindow(std::chrono::milliseconds window) {
  constexpr std::chrono::milliseconds kShortestStep(100);
  return std::min(window, std::max(window / 60, kShortestStep));
}

}  // namespace szl
