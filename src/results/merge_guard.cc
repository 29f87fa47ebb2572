#include "results/merge_guard.h"

#include <algorithm>

#include "codec/time/zone.h"

namespace szl {

Status MergeGuard::Admit(const Results& results) {
  const auto refuse = [](const Status& cause) {
    return Error("{}; --force merges them all the same", cause.message());
  };
  if (const Status agrees = AdmitQueryAndZone(results.lineage); !agrees.ok()) return refuse(agrees);
  SZL_RETURN_IF_ERROR(AdmitTablesOfQuery(results));
  for (const JobRecord& job : results.lineage.jobs) {
    if (const Status is_new = CheckIsNew(job, results); !is_new.ok()) return refuse(is_new);
  }

  for (const JobRecord& job : results.lineage.jobs) {
    job_ids_.insert(job.id);
    for (const JobRecord::Input& input : job.inputs) {
      if (input.bytes == 0) continue;
      const Reading reading = {table_names_.size(), input, job.period};
      readings_.insert({{job.program_hash, input.bytes, input.fingerprint}, reading});
      if (!input.marks.empty())
        starts_.insert({{job.program_hash, input.name, input.marks[0]}, reading});
    }
  }
  std::set<std::string>& names = table_names_.emplace_back();
  for (const ResultTable& table : results.tables) names.insert(table.name);
  return {};
}

Status MergeGuard::AdmitQueryAndZone(const Lineage& lineage) {
  const QueryRecord& query = lineage.query;
  if (query_.text.empty()) query_ = query;
  if (!query.text.empty() && !IsSameQuery(query_.text, query.text))
    return Error("the results answer different queries, `{}` and `{}`", query_.text, query.text);
  if (!query.text.empty() && !AreOfOneRelease(query, query_))
    return Error("some of the results of `{}` are from release 1.1, whose totals differ",
                 query.text);

  const std::string& zone = lineage.deciding_zone;
  if (zone_.empty()) zone_ = zone;
  if (zone.empty() || IsSameZone(zone_, zone)) return {};
  return Error("the results were counted in different time zones, {} and {}", zone_, zone);
}

// To sort a spreadsheet's numbers, such as 1,200.5, a query needs more tables than for plain ones.
// Its totals are then in a table of another name, and would not be added to the others'.
Status MergeGuard::AdmitTablesOfQuery(const Results& results) {
  const QueryRecord& query = results.lineage.query;
  if (query.finisher.empty() || results.lineage.jobs.empty()) return {};
  const auto tables = std::ranges::count(results.tables, false, &ResultTable::is_hidden);
  if (tables == 0) return {};
  if (!has_later_passes_) has_later_passes_ = tables > 1;
  if (has_later_passes_ == (tables > 1)) return {};
  return Error(
      "the results of `{}` keep their totals in different tables, since their inputs write values "
      "differently; save them again with `number(x)`, `time(x)` or `string(x)` in the query",
      query.text);
}

Status MergeGuard::CheckIsNew(const JobRecord& job, const Results& results) const {
  if (job_ids_.contains(job.id)) {
    return Error("the run {}{} is in the results already, and would be counted twice", job.id,
                 job.inputs.empty() ? "" : ", over " + job.inputs[0].name + ",");
  }
  for (const JobRecord::Input& input : job.inputs) {
    const auto [begin, end] =
        readings_.equal_range({job.program_hash, input.bytes, input.fingerprint});
    for (auto earlier = begin; earlier != end; ++earlier) {
      const JobRecord::Input& first = earlier->second.input;
      if (first.digest && input.digest && first.digest != input.digest) continue;
      if (!Overlaps(earlier->second, job, results)) continue;
      return Error("two runs read the same bytes, as {} and as {}, which would be counted twice",
                   first.name, input.name);
    }
    SZL_RETURN_IF_ERROR(CheckHasNotGrown(job, input, results));
  }
  return {};
}

// The marks cover at least half of the shorter reading, so a banner alone does not match.
Status MergeGuard::CheckHasNotGrown(const JobRecord& job, const JobRecord::Input& input,
                                    const Results& results) const {
  if (input.marks.empty()) return {};
  const auto [begin, end] = starts_.equal_range({job.program_hash, input.name, input.marks[0]});
  for (auto earlier = begin; earlier != end; ++earlier) {
    const JobRecord::Input& first = earlier->second.input;
    const auto [own, other] = std::ranges::mismatch(input.marks, first.marks);
    const bool starts_alike = own == input.marks.end() || other == first.marks.end();
    if (first.bytes != input.bytes && starts_alike && Overlaps(earlier->second, job, results)) {
      return Error(
          "two runs read {} before and after it grew, so its start would be counted twice; "
          "--resume counts only what is new",
          input.name);
    }
  }
  return {};
}

// Two runs over the same bytes may divide the work, by the records' times or by the tables to fill.
bool MergeGuard::Overlaps(const Reading& earlier, const JobRecord& job,
                          const Results& results) const {
  if (!earlier.period.Overlaps(job.period)) return false;
  const std::set<std::string>& names = table_names_[earlier.results];
  return std::ranges::any_of(results.tables,
                             [&](const ResultTable& table) { return names.contains(table.name); });
}

}  // namespace szl
