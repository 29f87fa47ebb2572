#include "query/partition_filter.h"

#include <algorithm>
#include <map>

namespace szl::query {
namespace {

// What a term depends on. Each includes those before it.
enum class Dependence : uint8_t { kNothing, kPartitions, kRecord };

class PartitionConditions {
 public:
  void Add(const Term& condition) {
    if (condition.form == Term::Form::kBinary && condition.text == "&&") {
      for (const Term* side : condition.operands) Add(*side);
    } else if (DependenceOf(condition) == Dependence::kPartitions) {
      found_.push_back(&condition);
    }
  }

  Terms Take() && { return std::move(found_); }

 private:
  Dependence DependenceOf(const Term& term) {
    if (const auto known = known_.find(&term); known != known_.end()) return known->second;
    return known_[&term] = Analyze(term);
  }

  Dependence Analyze(const Term& term) {
    const bool is_call = term.form == Term::Form::kCall;
    if (is_call && term.text == "partition" && term.operands[0]->constant)
      return Dependence::kPartitions;
    if (is_call && term.is_impure) return Dependence::kRecord;
    if (term.variable != nullptr)
      return term.variable->value == nullptr ? Dependence::kRecord
                                             : DependenceOf(*term.variable->value);
    if (term.operands.empty())
      return term.is_invariant ? Dependence::kNothing : Dependence::kRecord;
    Dependence most = Dependence::kNothing;
    for (const Term* operand : term.operands) most = std::max(most, DependenceOf(*operand));
    return most;
  }

  std::map<const Term*, Dependence> known_;
  Terms found_;
};

}  // namespace

Terms ConditionsOnPartitions(const Plan& plan) {
  PartitionConditions conditions;
  for (const Step& step : plan.passes.front().steps) {
    if (const auto* filter = std::get_if<Filter>(&step)) conditions.Add(*filter->condition);
  }
  return std::move(conditions).Take();
}

}  // namespace szl::query
