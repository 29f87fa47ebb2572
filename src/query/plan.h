// What a query computes, as the parts of its program.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "query/expressions.h"

namespace szl::query {

// A variable of the program. Its type is found by compiling a draft.
struct Variable {
  std::string name;
  ProgramText value;
  Span place;
  bool is_field = false;  // It is a field's own variable, and needs no declaration.
  ProgramText checks;     // To run if it is undefined.
  std::string type;
};

struct Aggregate {
  enum class Function : uint8_t { kCount, kCountIf, kSum, kMean, kMin, kMax, kPercentile, kUnique };

  Function function;
  std::string name;              // Of the variable that holds its result.
  Variable* argument = nullptr;  // For kCountIf, the condition.
  Tokens tokens;                 // Of the argument.

  // A percentile is step / steps: p999 is 999 / 1000.
  int step = 0;
  int steps = 100;
};

// A column of the result.
struct Output {
  std::string name;
  Tokens tokens;
  const Aggregate* only = nullptr;  // If that is all it is.
  Variable result;
};

class Plan {
 public:
  Plan(const Query& query, const InputSample& sample, Diagnostics& diagnostics);

  // Each takes the types, by name, of a draft's variables, and reports those that do not suit. The
  // outputs can be drafted only after the first.
  void SetRecordTypes(const std::map<std::string, std::string>& types);
  void SetOutputTypes(const std::map<std::string, std::string>& types);

  const InputSample& sample() const { return sample_; }
  Expressions& expressions() { return expressions_; }
  const std::optional<ProgramText>& condition() const { return condition_; }
  const std::deque<Variable>& variables() const { return variables_; }
  const std::vector<std::pair<std::string, Variable*>>& keys() const { return keys_; }
  const std::deque<Aggregate>& aggregates() const { return aggregates_; }
  const std::deque<Output>& outputs() const { return outputs_; }

 private:
  void CheckHasNoAggregate(const Query& query);
  void CheckOrder(const Variable& variable);
  const Aggregate* TakeAggregate(Tokens tokens, size_t& at);
  Variable& VariableFor(Tokens tokens, const std::string& preferred);
  ProgramText ValueOf(Output& output);
  std::string NameOfColumn(const Column& column);

  const InputSample& sample_;
  Diagnostics& diagnostics_;
  Expressions expressions_;
  std::optional<ProgramText> condition_;
  std::deque<Variable> variables_;  // Of each record.
  std::vector<std::pair<std::string, Variable*>> keys_;
  std::deque<Aggregate> aggregates_;
  std::deque<Output> outputs_;
  std::set<std::string> column_names_;
};

// The type of an aggregate's result, once its argument has one.
std::string TypeOf(const Aggregate& aggregate);

}  // namespace szl::query
