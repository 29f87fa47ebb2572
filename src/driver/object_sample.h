// A query is bound to a sample of its input, but only the bound query tells which files the job
// will read. So that no others are opened, it is first bound to the names of the partitions alone.
// If that guess proves wrong, as when the records have a field of the same name, all are sampled.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "driver/job_spec.h"
#include "input/options.h"
#include "query/query.h"
#include "results/lineage.h"

namespace szl {

class ObjectSample {
 public:
  using PathTest = std::function<bool(const std::string&)>;

  // All but `bind_options` must outlive this. `earlier` is of the state that the job resumes.
  ObjectSample(const JobSpec& spec, const Lineage& earlier, const InputOptions& input,
               query::BindOptions bind_options, const FrontEndOptions& options);

  bool has_urls() const { return has_urls_; }

  // With nothing new to read or sample, the part of the query that the state has kept is enough.
  std::optional<CheckedQuery> FinisherIfAllAreCounted() const;

  // For InputOptions::is_ruled_out. The first must not outlive this, and the second may be null.
  PathTest LeftOutOfSample();
  PathTest LeftOutOfJob(const CheckedQuery& checked) const;

  // Returns true if the query should be bound again, now to a sample of all the files.
  bool WidenIfUnfit(const Schema& schema, const CheckedQuery& checked);

 private:
  void Guess(std::span<const std::string> paths);

  const JobSpec& spec_;
  const Lineage& earlier_;
  const InputOptions& input_;
  const FrontEndOptions& options_;
  const query::BindOptions bind_options_;
  const bool has_urls_;

  bool has_guessed_ = false;
  CheckedQuery guess_;
  PathTest is_ruled_out_;  // By that guess.
  PathTest is_counted_;
  bool are_all_counted_ = false;
};

}  // namespace szl
