// Lets a job answer or resume a query that release 1.1 saved: see query/migration/old_query.h.
#pragma once

#include <memory>
#include <optional>

#include "driver/job_spec.h"
#include "engine/program.h"
#include "query/migration/old_query.h"
#include "results/results.h"

namespace szl {

// Its two steps come before and after the job's program is compiled.
class Migration {
 public:
  // Changes the lineage of `earlier` so that Compile gives the right program. Nothing if the job
  // needs no migration.
  static Result<std::optional<Migration>> Begin(const JobSpec& spec, Results& earlier);

  // Replaces the tables of `earlier` with the one that `program` goes on from.
  Status Finish(const JobSpec& spec, const Program& program, Results& earlier) const;

 private:
  Migration(std::shared_ptr<const Results> old, migration::OldQuery query)
      : old_(std::move(old)), query_(std::move(query)) {}

  std::shared_ptr<const Results> old_;
  migration::OldQuery query_;  // It points into `old_`.
};

}  // namespace szl
