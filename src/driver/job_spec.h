// A job as its user describes it, whether by flags, Python's keywords or sawzall::JobOptions.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "driver/option_table.h"
#include "input/options.h"
#include "intrinsics/call_site.h"
#include "results/adaptation.h"
#include "results/options.h"
#include "results/results.h"

namespace szl {

// It has a program (`e` or `program`), a `query`, or just `tables` that a query saved.
struct JobSpec : OptionTypes {
#define SZL_OPTION(group, type, name, initial, value_name, help) type name = initial;
#include "driver/options.def"
#undef SZL_OPTION

  // What the job reads: at most one of these three. With none, the program runs once.
  std::vector<std::string> inputs;        // Files, folders, and "-" for standard input.
  std::shared_ptr<RowStream> row_stream;  // A data frame.
  std::optional<Results> tables;          // Only the `finally` blocks run, on these.

  QueryRecord origin_of_text;       // The query that `e` was written for, as in a cluster's task.
  bool trusts_saved_query = false;  // The query of `tables` may read files and the environment.

  bool may_print_lines = false;  // Records that a query leaves unchanged are wanted as their lines.
  bool may_print_json = false;   // They are wanted as JSON, and the query may give it as lines.

  std::string_view name_of_text = "<program>";  // What messages call a program given as `e`.
  bool is_only_checked = false;                 // The job will not be started.

  // The ways of the original's command line.
  bool is_original = false;             // The default zone is US Pacific, and totals wrap.
  bool echoes_by_default = false;       // With no `table_output`, emits are echoed.
  bool star_takes_predeclared = false;  // In `table_output`, "*" includes _undef_cnt and its kin.
};

// Null if a job has no such option.
const OptionInfo<JobSpec>* FindJobOption(std::string_view name);
// Suggests the nearest name.
Status UnknownJobOption(std::string_view name);

// Finds values out of range and options that contradict each other. `infers_format` is true for
// queries and descriptions. The functions below assume that the check has passed.
Status CheckSpec(const JobSpec& spec, bool infers_format);

bool HasFormat(const JobSpec& spec);

// Whether more input may come, to this job or to one that resumes it.
inline bool IsLive(const JobSpec& spec) { return spec.follow || !spec.resume.empty(); }

// The first that there is of: the option, the zone of the `earlier` results that the job goes on
// from, $SZL_TIMEZONE, and the default.
std::string ZoneOf(const JobSpec& spec, const Lineage& earlier = {});

InputOptions InputOptionsOf(const JobSpec& spec);
LibraryOptions LibraryOptionsOf(const JobSpec& spec, const Lineage& earlier = {});
ResultOptions ResultOptionsOf(const JobSpec& spec);
std::vector<Renaming> RenamingsOf(const JobSpec& spec);

}  // namespace szl
