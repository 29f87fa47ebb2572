// A query that release 1.1 saved. It had one stage, saved no program, and kept these tables:
//
//   totals   a `sum` of a tuple: the count of records, then the parts of each count, sum and mean
//   others   a `min`, `max`, `unique` or `quantile` for each of the other aggregates
//   answer   empty, but its type has the names of the columns
//
// In all but the last, each key is two indices: whether it is present, and its value.
//
// In this release the same text may mean something else: keys are compared as text and not as typed
// values, `/` does not round, and `unique` is exact. So the text is rewritten to keep its old
// meaning.
//
//   mean(ms) * 2, unique(user) by size / 1000
//
//   _a0: mean(ms), _a1: approx_unique(string(user)) by _k0: int(size / 1000)
//     | sort def(_k0), _k0 | size_1000: _k0, mean_ms_2: orelse(_a0 * 2, absent), ...
#pragma once

#include <string>
#include <vector>

#include "formats/schema.h"
#include "results/results.h"

namespace szl::migration {

struct OldAggregate {
  enum class Function : uint8_t { kCount, kSum, kMean, kMin, kMax, kUnique, kPercentile };

  Function function = Function::kCount;
  std::string name;      // As a query would call it today, such as "approx_p99".
  std::string argument;  // As written. Empty for the count of records.
  // A percentile is step / steps, and is row `step` of its table.
  size_t step = 0;
  size_t steps = 0;

  // Where 1.1 kept it: a table of its own, or else these fields of the totals.
  const ResultTable* table = nullptr;
  size_t count_field = 0;
  size_t sum_field = 0;
  SzlType type;  // Of what that table holds, or of that sum.
};

class OldQuery {
 public:
  // `results` must outlive it.
  static Result<OldQuery> Of(const Results& results);

  // The query that goes on counting. It is to be bound with BindOptions::is_migrated, to a schema
  // in which Guesses has declared the fields.
  std::string Rewritten() const;

  // A query that computes the same answer from the saved totals alone. Its keys and arguments are
  // dummy fields, which it adds to `schema`, so it needs neither side files nor the original input.
  std::string StandIn(Schema& schema) const;

  // Both queries give each aggregate this name in their grouping.
  std::string NameOf(size_t aggregate) const;

  const ResultTable& totals() const { return *totals_; }
  const std::vector<OldAggregate>& aggregates() const { return aggregates_; }

 private:
  friend class OldQueryReader;

  struct NamedExpression {
    std::string name;
    std::string value;
  };

  const SzlType& TypeOfKey(size_t key) const;
  std::string Join(const std::vector<std::string>& aggregates, const std::vector<std::string>& keys,
                   const std::string& condition) const;

  const ResultTable* totals_ = nullptr;
  std::string prefix_ = "_";  // Of generated names. No column of the answer starts with it.
  std::vector<OldAggregate> aggregates_;
  std::vector<NamedExpression> keys_;
  std::vector<NamedExpression>
      outputs_;  // Their values have the aggregates' names in place of the calls.
  std::string condition_;
};

}  // namespace szl::migration
