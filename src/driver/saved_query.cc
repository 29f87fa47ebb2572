#include "driver/saved_query.h"

#include "driver/driver.h"

namespace szl {

Result<Results> AnswerSavedQuery(Results results, const ResultOptions& resources) {
  if (results.lineage.query.text.empty()) return results;
  JobSpec spec;
  spec.tables = results;
  spec.threads = resources.threads;
  spec.memory_limit = {resources.memory_limit};
  spec.temp_dir = resources.temp_dir;
  Driver driver(std::move(spec));
  std::optional<JobFailure> failure = driver.Launch();
  if (!failure) failure = driver.Wait().failure;
  if (!failure) return driver.Wait().results;
  if (failure->code != JobFailure::Code::kCompile)
    return Error("cannot answer the saved query: {}", failure->message);
  results.unfinished = std::make_shared<const Results>(results);
  std::erase_if(results.tables, [](const ResultTable& table) { return table.name == "answer"; });
  return results;
}

}  // namespace szl
