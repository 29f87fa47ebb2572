// Runs a program over files, as `szl run` does: on all cores, in any format, and with tables that
// may outgrow memory.
//
//   sawzall::JobOptions options;
//   options.set_program_file("hits.szl");
//   options.set_format("combined");
//   options.add_input("logs/");
//   sawzall::Job job(options);
//   if (!job.Wait()) return Show(job.error()->ToString());
//   auto rows = job.results().Read("hits");
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sawzall/results.h"
#include "sawzall/status.h"

namespace szl {
struct JobFailure;
}  // namespace szl

namespace sawzall {

// The settings are those of the command's flags. A job checks them when it starts.
class SZL_EXPORT JobOptions {
 public:
  JobOptions();
  JobOptions(const JobOptions& other);
  JobOptions& operator=(const JobOptions& other);
  ~JobOptions();

  // Give one of these three. A query is as for `szl query`.
  void set_program_text(std::string text);
  void set_program_file(std::string path);
  void set_query(std::string query);
  void add_include_path(std::string folder);

  // Replaces the initial value of a static, as --set does.
  void set_static(std::string name, std::string value);

  // A file, a folder, or "-" for standard input. With none the program runs once.
  void add_input(std::string path);
  // These choose among the files of folders and archives, as --include and --exclude do.
  void add_include_glob(std::string pattern);
  void add_exclude_glob(std::string pattern);

  void set_format(std::string name);
  void set_log_format(std::string layout);
  void set_pattern(std::string pattern);
  void set_record_start(std::string pattern);
  void set_json_root(std::string path);
  void set_delimiter(char delimiter);
  void set_quote(std::optional<char> quote);  // With none, no cell is quoted.
  void set_escape(char escape);
  void set_header(bool has_header);
  void set_encoding(std::string name);

  // The job then ends only by Finish, Cancel or a failure.
  void set_follow(bool follows);
  // Reads only what the state in this file has not counted, and updates it, as --resume does.
  void set_resume(std::string path);

  void set_timezone(std::string zone);  // In place of $SZL_TIMEZONE, or else UTC.
  void set_ignore_undefs(bool ignores);
  void set_max_undefs(uint64_t records);
  void set_seed(uint64_t seed);
  void set_restricted(bool is_restricted);
  void set_threads(int threads);
  void set_memory_limit(size_t bytes);
  void set_temp_dir(std::string folder);

  // Any option, by the name of its flag and with the text that the flag takes, as in
  // Set("num_records", "100") or Set("header", "false").
  Status Set(std::string_view name, std::string_view value);

 private:
  friend class Job;
  struct State;
  std::unique_ptr<State> state_;
};

// Why a job failed.
class SZL_EXPORT JobError {
 public:
  // Later releases may add more.
  enum class Code : uint8_t {
    kOptions,  // They are not valid, or do not suit each other.
    kCompile,  // The program is not valid.
    kInput,    // A file is missing, damaged or not of the format.
    kRun,      // The program failed, as on an undefined value or an assertion.
    kOutput,   // What it emitted could not be written or kept.
    kCancelled,
  };

  Code code() const;

  // The cause alone, on one line.
  const std::string& message() const;

  // Where in the program. Empty and 0 if it has no such place.
  const std::string& program_file() const;
  int line() const;
  int column() const;

  // Where in the input. The line is a record's number if the format is binary.
  const std::string& input_file() const;
  uint64_t input_line() const;

  // All of it, on several lines, as the command prints it.
  const std::string& ToString() const;

 private:
  friend class Job;
  explicit JobError(std::shared_ptr<const szl::JobFailure> failure)
      : failure_(std::move(failure)) {}
  std::shared_ptr<const szl::JobFailure> failure_;
};

// A job prints nothing of its own. What its program emits to stdout, stderr, file() and proc() is
// written as it runs. Any thread may call Cancel, Finish and the counts; the rest are for one
// thread at a time.
class SZL_EXPORT Job {
 public:
  // Compiles the program and starts it. A failure shows in Wait.
  explicit Job(const JobOptions& options);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // Cancels the job if it is running, and waits for its threads.
  ~Job();

  // Returns true if the job succeeded. Its `finally` blocks have then run.
  bool Wait();

  // Returns true if the workers have ended by then. Wait has then still to gather the results and
  // run `finally`.
  bool WaitFor(std::chrono::milliseconds timeout);

  // Makes the job fail soon, even in an endless loop.
  void Cancel();

  // Makes it succeed soon, with the records that it has read so far.
  void Finish();

  // The tables so far, after `finally`. The job goes on, even if that fails.
  Result<Results> Snapshot();

  uint64_t records_read() const;
  uint64_t bytes_read() const;                  // As stored, so before decompression.
  std::optional<uint64_t> total_bytes() const;  // Unknown for a pipe.

  // These three wait for the job first. There is no error if it succeeded, and there are no tables
  // if it did not.
  std::optional<JobError> error() const;
  Results results() const;

  // The compiler's warnings, ignored undefined values, and likely mistakes.
  std::vector<std::string> warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sawzall
