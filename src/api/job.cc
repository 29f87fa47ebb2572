#include "sawzall/job.h"

#include <algorithm>

#include "api/results_access.h"
#include "driver/driver.h"

namespace sawzall {

struct JobOptions::State : szl::JobSpec {};

JobOptions::JobOptions() : state_(std::make_unique<State>()) {}
JobOptions::JobOptions(const JobOptions& other) : state_(std::make_unique<State>(*other.state_)) {}
JobOptions::~JobOptions() = default;

JobOptions& JobOptions::operator=(const JobOptions& other) {
  if (this != &other) state_ = std::make_unique<State>(*other.state_);
  return *this;
}

void JobOptions::set_program_text(std::string text) {
  state_->e = std::move(text);
  state_->program.reset();
}
void JobOptions::set_program_file(std::string path) {
  state_->program = std::move(path);
  state_->e.reset();
}
void JobOptions::set_query(std::string query) { state_->query = std::move(query); }
void JobOptions::add_include_path(std::string folder) {
  state_->szl_includepath.push_back(std::move(folder));
}
void JobOptions::set_static(std::string name, std::string value) {
  state_->set.push_back(std::move(name) + '=' + std::move(value));
}
void JobOptions::add_input(std::string path) { state_->inputs.push_back(std::move(path)); }
void JobOptions::add_include_glob(std::string pattern) {
  state_->include.push_back(std::move(pattern));
}
void JobOptions::add_exclude_glob(std::string pattern) {
  state_->exclude.push_back(std::move(pattern));
}
void JobOptions::set_format(std::string name) { state_->format = std::move(name); }
void JobOptions::set_log_format(std::string layout) { state_->log_format = std::move(layout); }
void JobOptions::set_pattern(std::string pattern) { state_->pattern = std::move(pattern); }
void JobOptions::set_record_start(std::string pattern) {
  state_->record_start = std::move(pattern);
}
void JobOptions::set_json_root(std::string path) { state_->json_root = std::move(path); }
void JobOptions::set_delimiter(char delimiter) { state_->delimiter = delimiter; }
void JobOptions::set_quote(std::optional<char> quote) {
  state_->quote = quote ? std::string(1, *quote) : "none";
}
void JobOptions::set_escape(char escape) { state_->escape = escape; }
void JobOptions::set_header(bool has_header) { state_->header = has_header; }
void JobOptions::set_encoding(std::string name) { state_->encoding = std::move(name); }
void JobOptions::set_follow(bool follows) { state_->follow = follows; }
void JobOptions::set_resume(std::string path) { state_->resume = std::move(path); }
void JobOptions::set_timezone(std::string zone) { state_->timezone = std::move(zone); }
void JobOptions::set_ignore_undefs(bool ignores) { state_->ignore_undefs = ignores; }
void JobOptions::set_max_undefs(uint64_t records) {
  state_->max_undefs = std::min<uint64_t>(records, INT64_MAX);
}
void JobOptions::set_seed(uint64_t seed) { state_->seed = seed; }
void JobOptions::set_restricted(bool is_restricted) { state_->restrict = is_restricted; }
void JobOptions::set_threads(int threads) { state_->threads = threads; }
void JobOptions::set_memory_limit(size_t bytes) { state_->memory_limit = {bytes}; }
void JobOptions::set_temp_dir(std::string folder) { state_->temp_dir = std::move(folder); }

Status JobOptions::Set(std::string_view name, std::string_view value) {
  const auto* const option = szl::FindJobOption(name);
  return option == nullptr ? szl::UnknownJobOption(name) : option->Set(*state_, value);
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
  explicit State(const szl::JobSpec& spec) : driver(spec), failure_to_start(driver.Launch()) {}

  // Null if it did not start.
  szl::Job* job() const { return failure_to_start ? nullptr : &driver.job(); }

  const std::optional<szl::JobFailure>& Wait() {
    return failure_to_start ? failure_to_start : driver.Wait().failure;
  }

  Results Wrap(szl::Results contents) const {
    return szl::ResultsAccess::Wrap(std::move(contents), szl::ResultOptionsOf(driver.spec()));
  }

  szl::Driver driver;
  const std::optional<szl::JobFailure> failure_to_start;
};

Job::Job(const JobOptions& options) : state_(std::make_unique<State>(*options.state_)) {}
Job::~Job() = default;

bool Job::Wait() { return !state_->Wait(); }

bool Job::WaitFor(std::chrono::milliseconds timeout) {
  return state_->job() == nullptr || state_->driver.WaitFor(timeout);
}

void Job::Cancel() {
  if (state_->job() != nullptr) state_->job()->Cancel();
}

void Job::Finish() {
  if (state_->job() != nullptr) state_->job()->Finish();
}

Result<Results> Job::Snapshot() {
  if (state_->failure_to_start) return Status::Error(state_->failure_to_start->message);
  SZL_ASSIGN_OR_RETURN(szl::JobSnapshot snapshot, state_->job()->Snapshot());
  if (snapshot.failure) return Status::Error(snapshot.failure->message);
  return state_->Wrap(std::move(snapshot.results));
}

uint64_t Job::records_read() const {
  return state_->job() == nullptr ? 0 : state_->job()->progress().records;
}
uint64_t Job::bytes_read() const {
  return state_->job() == nullptr ? 0 : state_->job()->progress().bytes;
}
std::optional<uint64_t> Job::total_bytes() const {
  return state_->job() == nullptr ? std::nullopt : state_->job()->progress().total_bytes;
}

std::optional<JobError> Job::error() const {
  const std::optional<szl::JobFailure>& failure = state_->Wait();
  if (!failure) return std::nullopt;
  return JobError(std::make_shared<szl::JobFailure>(*failure));
}

Results Job::results() const {
  return state_->job() == nullptr ? Results() : state_->Wrap(state_->driver.Wait().results);
}

std::vector<std::string> Job::warnings() const {
  return state_->job() == nullptr ? std::vector<std::string>() : state_->driver.Warnings();
}

}  // namespace sawzall
