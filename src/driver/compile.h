// From a JobSpec's program or query to a Program. The command, clusters, C++ and Python all come
// this way.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "driver/job_spec.h"
#include "engine/program.h"
#include "input/options.h"
#include "job/errors.h"
#include "query/plan.h"
#include "results/lineage.h"

namespace szl {

struct CompiledProgram {
  std::shared_ptr<const Program> program;
  InputOptions input;  // As the spec gives them, and as a query has found them.
  std::string path;    // Where the program's file was found. Empty if it has none.

  // The rest is only for a query.
  std::string query_text;  // The program that it expands to.
  QueryRecord query;
  query::PlanTraits traits;
  std::vector<std::string> side_files;  // Those that it joins.
  bool is_input_blank = false;          // There was no text to tell the format by.
};

// Asked now and then while a followed log has no line yet to tell its format by.
using KeepsWaiting = std::function<bool()>;

// `earlier` is of the results that the job resumes or finishes, if any. The program takes its zone
// from them, and a query its format. With no `keeps_waiting`, a blank log is not waited for.
std::optional<JobFailure> Compile(const JobSpec& spec, const Lineage& earlier,
                                  const KeepsWaiting& keeps_waiting, CompiledProgram& compiled);

// The program's file, as it is named or else in one of the folders.
std::optional<std::string> FindProgram(const std::string& name,
                                       std::span<const std::string> folders);

// The files of a spec, or a name that stands for its data frame.
std::vector<std::string> PathsOf(const JobSpec& spec);

}  // namespace szl
