#pragma once

#include <memory>

#include "job/job.h"
#include "sawzall/job.h"

namespace szl {

// What the command and Python need of a job beyond the public class: the options that only they
// have, and the details of the report.
struct JobAccess {
  static std::unique_ptr<sawzall::Job> Start(std::shared_ptr<const Program> program,
                                             JobOptions options);
  static Job& Inside(sawzall::Job& job);

  // Makes the rows the job's only input.
  static void SetRows(sawzall::JobOptions& options, std::shared_ptr<RowStream> rows);

  // Makes the job start with these tables and read nothing, so that only `finally` runs.
  static void SetTables(sawzall::JobOptions& options, Results tables);

  // For the public classes themselves.
  static sawzall::JobError ErrorOf(const JobFailure& failure);
  static const sawzall::JobOptions::State& Inside(const sawzall::JobOptions& options);
};

}  // namespace szl
