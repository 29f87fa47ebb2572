#include "sawzall/job.h"

#include <map>

#include "api/job_access.h"
#include "api/results_access.h"
#include "check/front_end.h"
#include "job/table_choice.h"
#include "os/resources.h"
#include "query/query.h"
#include "query/saved_guesses.h"

namespace sawzall {

struct JobOptions::State {
  szl::SourceFile source;
  std::optional<std::string> query;
  std::string format;
  std::string pattern;
  std::optional<std::string> zone;
  szl::FrontEndOptions front_end;
  szl::EngineOptions engine;
  szl::JobOptions job = {.resources = {.threads = 0}, .keeps_unfinished = true};
};

JobOptions::JobOptions() : state_(std::make_unique<State>()) {}
JobOptions::JobOptions(const JobOptions& other) : state_(std::make_unique<State>(*other.state_)) {}
JobOptions::~JobOptions() = default;

JobOptions& JobOptions::operator=(const JobOptions& other) {
  if (this != &other) state_ = std::make_unique<State>(*other.state_);
  return *this;
}

void JobOptions::set_program_text(std::string text) {
  state_->source = {"<program>", std::move(text)};
}
void JobOptions::set_program_file(std::string path) { state_->source = {std::move(path)}; }
void JobOptions::set_query(std::string query) { state_->query = std::move(query); }
void JobOptions::add_include_path(std::string folder) {
  state_->front_end.include_paths.push_back(std::move(folder));
}
void JobOptions::set_static(std::string name, std::string value) {
  state_->front_end.settings[std::move(name)] = std::move(value);
}
void JobOptions::add_input(std::string path) { state_->job.paths.push_back(std::move(path)); }
void JobOptions::add_include_glob(std::string pattern) {
  state_->job.input.include.push_back(std::move(pattern));
}
void JobOptions::add_exclude_glob(std::string pattern) {
  state_->job.input.exclude.push_back(std::move(pattern));
}
void JobOptions::set_format(std::string name) { state_->format = std::move(name); }
void JobOptions::set_log_format(std::string layout) {
  state_->front_end.library.log_format = std::move(layout);
}
void JobOptions::set_pattern(std::string pattern) { state_->pattern = std::move(pattern); }
void JobOptions::set_record_start(std::string pattern) {
  state_->job.input.record_start = std::move(pattern);
}
void JobOptions::set_json_root(std::string path) { state_->job.input.json_root = std::move(path); }
void JobOptions::set_delimiter(char delimiter) { state_->job.input.delimiter = delimiter; }
void JobOptions::set_quote(std::optional<char> quote) {
  state_->job.input.quote = quote.value_or('\0');
}
void JobOptions::set_escape(char escape) { state_->job.input.escape = escape; }
void JobOptions::set_header(bool has_header) { state_->job.input.has_header = has_header; }
void JobOptions::set_encoding(std::string name) { state_->job.input.encoding = std::move(name); }
void JobOptions::set_follow(bool follows) { state_->job.follows = follows; }
void JobOptions::set_timezone(std::string zone) { state_->zone = std::move(zone); }
void JobOptions::set_ignore_undefs(bool ignores) { state_->engine.ignore_undefs = ignores; }
void JobOptions::set_max_undefs(uint64_t records) { state_->job.max_undefined_records = records; }
void JobOptions::set_restricted(bool is_restricted) {
  state_->front_end.library.restricted = is_restricted;
}
void JobOptions::set_threads(int threads) { state_->job.resources.threads = threads; }
void JobOptions::set_memory_limit(size_t bytes) { state_->job.resources.memory_limit = bytes; }
void JobOptions::set_temp_dir(std::string folder) {
  state_->job.resources.temp_dir = std::move(folder);
}

void JobOptions::set_seed(uint64_t seed) {
  state_->job.seed = seed;
  state_->front_end.library.seeded = true;
}

JobError::Code JobError::code() const { return failure_->code; }
const std::string& JobError::message() const { return failure_->message; }
const std::string& JobError::program_file() const { return failure_->program_file; }
int JobError::line() const { return failure_->line; }
int JobError::column() const { return failure_->column; }
const std::string& JobError::input_file() const { return failure_->input_file; }
uint64_t JobError::input_line() const { return failure_->input_line; }
const std::string& JobError::ToString() const { return failure_->rendered; }

struct Job::State {
  // Leaves `job` null after a failure.
  std::optional<szl::JobFailure> Start(auto options);

  void Wait() {
    if (job == nullptr) return;
    report = &job->Wait();
    failure = report->failure;
  }

  std::shared_ptr<const szl::Program> program;
  szl::ResultOptions resources;
  std::unique_ptr<szl::Job> job;
  std::optional<szl::JobFailure> failure;
  szl::Notices query_notices;
  const szl::JobReport* report = nullptr;  // After Wait.
};

std::optional<szl::JobFailure> Job::State::Start(auto options) {
  using szl::JobFailure;
  const auto bad_options = [](const Status& status) {
    return JobFailure::Of(JobError::Code::kOptions, status);
  };
  szl::JobOptions& settings = options.job;
  if (options.query.has_value() == !options.source.path.empty())
    return bad_options(Status::Error("a job needs either a program or a query"));
  if (settings.resources.threads < 0 || settings.resources.threads > szl::kMaxThreads)
    return bad_options(szl::Error("a job has at most {} threads", szl::kMaxThreads));
  if (settings.resources.threads == 0) settings.resources.threads = szl::AvailableCores();
  resources = settings.resources = szl::WithDefaults(settings.resources);
  settings.heap_limit = szl::HeapLimitFor(resources);

  szl::LibraryOptions& library = options.front_end.library;
  // `finally` must see the same days and hours as the records did.
  if (!options.zone && settings.resumed && !settings.resumed->lineage.jobs.empty())
    options.zone = settings.resumed->lineage.jobs[0].zone;
  if (const char* name = std::getenv("SZL_TIMEZONE");
      !options.zone && name != nullptr && *name != '\0')
    options.zone = name;
  const Result<std::string> zone =
      szl::ResolveZone(options.zone.value_or(options.query ? "UTC" : library.time_zone));
  if (!zone.ok()) return bad_options(zone.status());
  library.time_zone = *zone;
  if (!options.zone && !options.query) library.zone_use = std::make_shared<szl::ZoneUse>();
  if (!options.format.empty()) {
    const Result<const szl::Format*> format = szl::FindFileFormat(options.format);
    if (!format.ok()) return bad_options(format.status());
    settings.input.format = *format;
  }

  std::unique_ptr<szl::CheckedProgram> checked;
  if (options.query) {
    szl::SampleRequest request = {!options.format.empty(), options.pattern, library};
    Result<szl::SavedGuesses> earlier = szl::SavedGuesses();
    if (settings.resumed) {
      earlier = szl::SavedGuesses::Of(settings.resumed->lineage.query);
      if (!earlier.ok()) return JobFailure::Of(JobError::Code::kInput, earlier.status());
      request.earlier = &*earlier;
    }
    Result<szl::InputSample> sample = szl::SampleInput(settings.paths, settings.input, request);
    if (!sample.ok()) return JobFailure::Of(JobError::Code::kInput, sample.status());
    szl::CheckedQuery query = szl::CheckQuery(*options.query, *sample, options.front_end);
    checked = std::move(query.program);
    query_notices = std::move(query.notices);
    settings.query = std::move(query.record);
    settings.pattern = options.pattern;
  } else {
    checked = szl::CheckProgram({options.source}, options.front_end);
  }
  if (const Status status = szl::CheckInputOptions(settings.input); !status.ok())
    return bad_options(status);
  if (!checked->ok) return szl::FailureOf(*checked);

  options.engine.ignore_undefs |= settings.max_undefined_records.has_value();
  program = std::make_shared<szl::Program>(std::move(checked), library, options.engine);
  const std::string all[] = {"*"};
  settings.table_uses = *szl::ChooseTables(*program, all, /*star_is_all=*/false);
  if (std::optional<JobFailure> misfit = szl::CheckTableTypes(*program, settings.table_uses))
    return misfit;
  job = std::make_unique<szl::Job>(program, std::move(settings));
  return std::nullopt;
}

Job::Job(const JobOptions& options) : state_(std::make_unique<State>()) {
  state_->failure = state_->Start(szl::JobAccess::Inside(options));
}

Job::Job(std::unique_ptr<State> state) : state_(std::move(state)) {}
Job::~Job() = default;

bool Job::Wait() {
  state_->Wait();
  return !state_->failure;
}

bool Job::WaitFor(std::chrono::milliseconds timeout) {
  return state_->job == nullptr || state_->job->WaitFor(timeout);
}

void Job::Cancel() {
  if (state_->job != nullptr) state_->job->Cancel();
}

void Job::Finish() {
  if (state_->job != nullptr) state_->job->Finish();
}

Result<Results> Job::Snapshot() {
  if (state_->failure) return Status::Error(state_->failure->message);
  SZL_ASSIGN_OR_RETURN(szl::JobSnapshot snapshot, state_->job->Snapshot());
  if (snapshot.failure) return Status::Error(snapshot.failure->message);
  return szl::ResultsAccess::Wrap(std::move(snapshot.results), state_->resources);
}

uint64_t Job::records_read() const {
  return state_->job == nullptr ? 0 : state_->job->progress().records;
}
uint64_t Job::bytes_read() const {
  return state_->job == nullptr ? 0 : state_->job->progress().bytes;
}
std::optional<uint64_t> Job::total_bytes() const {
  return state_->job == nullptr ? std::nullopt : state_->job->progress().total_bytes;
}

std::optional<JobError> Job::error() const {
  state_->Wait();
  return state_->failure ? std::optional(szl::JobAccess::ErrorOf(*state_->failure)) : std::nullopt;
}

Results Job::results() const {
  state_->Wait();
  return state_->report == nullptr
             ? Results()
             : szl::ResultsAccess::Wrap(state_->report->results, state_->resources);
}

std::vector<std::string> Job::warnings() const {
  state_->Wait();
  if (state_->report == nullptr) return {};
  const szl::CheckedProgram& checked = state_->program->checked();
  std::vector<std::string> warnings;
  for (const szl::Diagnostic& diagnostic : checked.diagnostics)
    warnings.push_back(diagnostic.rendered);
  warnings.push_back(
      state_->report->undefined.Summary(checked.sources, state_->report->totals.records));
  std::ranges::move(state_->report->notices.Messages(), std::back_inserter(warnings));
  std::ranges::move(state_->query_notices.Messages(), std::back_inserter(warnings));
  std::erase(warnings, "");
  return warnings;
}

}  // namespace sawzall

namespace szl {

std::unique_ptr<sawzall::Job> JobAccess::Start(std::shared_ptr<const Program> program,
                                               JobOptions options) {
  auto state = std::make_unique<sawzall::Job::State>();
  state->program = program;
  state->resources = options.resources;
  state->job = std::make_unique<Job>(std::move(program), std::move(options));
  return std::unique_ptr<sawzall::Job>(new sawzall::Job(std::move(state)));
}

Job& JobAccess::Inside(sawzall::Job& job) { return *job.state_->job; }

void JobAccess::SetRows(sawzall::JobOptions& options, std::shared_ptr<RowStream> rows) {
  options.set_format("arrow");
  options.state_->job.paths = {"<frame>"};
  options.state_->job.input.row_stream = std::move(rows);
}

void JobAccess::SetTables(sawzall::JobOptions& options, Results tables) {
  if (tables.unfinished) tables = Results(*tables.unfinished);
  std::erase_if(tables.tables, [](const ResultTable& table) { return table.is_hidden(); });
  options.state_->job.resumed = std::move(tables);
}

sawzall::JobError JobAccess::ErrorOf(const JobFailure& failure) {
  return sawzall::JobError(std::make_shared<JobFailure>(failure));
}

const sawzall::JobOptions::State& JobAccess::Inside(const sawzall::JobOptions& options) {
  return *options.state_;
}

}  // namespace szl
