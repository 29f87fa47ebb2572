#include "cli/results/info.h"

#include <absl/time/time.h>

#include "input/folders.h"
#include "job/reports/progress.h"
#include "os/standard_streams.h"
#include "output/safe_text.h"
#include "results/storage/open_results.h"

namespace szl {
namespace {

std::string DescribeTime(uint64_t micros) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMicros(static_cast<int64_t>(micros)),
                          absl::UTCTimeZone());
}

std::string DescribeJob(const JobRecord& job) {
  std::string text = fmt::format(
      "  run {}\n    finished: {}\n    program: {}\n    zone: {}\n    records read: {}\n    "
      "records skipped: {}\n",
      Printable(job.id), DescribeTime(job.finished), Printable(job.program_hash),
      Printable(job.zone), job.records, job.skipped_records);
  if (job.period.since != TimeRange().since)
    text += fmt::format("    since: {}\n", DescribeTime(job.period.since));
  if (job.period.until != TimeRange().until)
    text += fmt::format("    until: {}\n", DescribeTime(job.period.until));
  for (const JobRecord::Input& input : job.inputs)
    text += fmt::format("    input: {} ({} bytes)\n", Printable(input.name), input.bytes);
  return text;
}

}  // namespace

Status InfoCommand(const CommandLine& line) {
  if (line.operands.empty()) return Error("no results: name their files, or - for standard input");
  SZL_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ExpandBucketGlobs(line.operands));
  for (const std::string& path : paths) {
    SZL_ASSIGN_OR_RETURN(const Results results,
                         OpenResults({&path, 1}, ResultOptionsOf(line.flags)));
    std::string text = Printable(path) + '\n';
    for (const ResultTable& table : results.tables) {
      text += table.is_hidden() ? "  it carries output for `szl dump` to write\n"
                                : fmt::format("  {}: {}\n", Printable(table.name),
                                              Printable(table.writer->type().ToString()));
    }
    if (const std::string& query = results.lineage.query.text; !query.empty())
      text += fmt::format("  query: {}\n", Printable(query));
    for (const auto& [name, value] : results.lineage.settings)
      text += fmt::format("  set: {}\n", Printable(value ? name + '=' + *value : name));
    for (const JobRecord& job : results.lineage.jobs) text += DescribeJob(job);
    if (results.lineage.jobs.empty())
      text += "  it has no record of its runs, as state lines and version 1 have none\n";
    if (!results.lineage.ledger.empty()) text += "  it can be resumed\n";
    SZL_RETURN_IF_ERROR(PrintOut(text));
  }
  return {};
}

}  // namespace szl
