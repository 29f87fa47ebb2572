#include "api/saved_query.h"

#include "api/job_access.h"
#include "api/results_access.h"
#include "query/saved_guesses.h"

namespace szl {

Result<Results> AnswerSavedQuery(Results results, const ResultOptions& resources) {
  if (results.lineage.query.text.empty()) return results;
  SZL_ASSIGN_OR_RETURN(const SavedGuesses guesses, SavedGuesses::Of(results.lineage.query));
  sawzall::JobOptions options;
  options.set_query(results.lineage.query.text);
  options.set_pattern(guesses.pattern);
  options.set_log_format(guesses.log_format);
  options.set_restricted(true);  // The query comes from a file.
  options.set_threads(resources.threads);
  options.set_memory_limit(resources.memory_limit);
  options.set_temp_dir(resources.temp_dir);
  JobAccess::SetTables(options, results);
  sawzall::Job job(options);
  const std::optional<sawzall::JobError> error = job.error();
  if (!error) return ResultsAccess::Contents(job.results());
  if (error->code() != sawzall::JobError::Code::kCompile)
    return Error("cannot answer the saved query: {}", error->message());
  results.unfinished = std::make_shared<const Results>(results);
  std::erase_if(results.tables, [](const ResultTable& table) { return table.name == "answer"; });
  return results;
}

}  // namespace szl
