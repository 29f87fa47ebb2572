// What lowering needs to know about a program before it has seen all of it.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "check/analyses/provenance.h"
#include "check/tree.h"
#include "intrinsics/call_site.h"

namespace szl::lower {

struct FunctionFacts {
  const tree::Function* source = nullptr;  // Null for the statics and for main.
  size_t index = 0;                        // In the module.
  FunctionFacts* parent = nullptr;
  size_t depth = 0;
  // The innermost function whose variables this one, or one inside it, uses. Its link leads to that
  // function's cells, so a function that uses none may outlive the one it is written in.
  const FunctionFacts* linked = nullptr;
  bool is_linked_to = false;
};

struct VariableFacts {
  const FunctionFacts* owner = nullptr;
  bool is_captured = false;  // An inner function uses it.
  bool is_assigned = false;  // It, or a part of it, changes after its declaration.
  bool is_undefined_explicitly = false;
  bool is_used_by_initializer = false;

  // Of a parameter: its callers hand over a reference, so that it may be changed in place. That is
  // so if it is assigned to, and its function is only ever called by name.
  bool is_consumed = false;

  // A variable that always holds one function or table needs no storage.
  const FunctionFacts* function = nullptr;
  std::optional<size_t> table;
};

struct ExprFacts {
  bool may_assign = false;   // Evaluating it may change a variable.
  bool has_dollar = false;   // It contains a `$`.
  bool is_constant = false;  // It is a literal, or an array, map or tuple of constants.
};

class Facts {
 public:
  explicit Facts(const tree::Program& program);

  // The statics, main, and then each function after the one that it is written in.
  const std::deque<FunctionFacts>& functions() const { return functions_; }

  const FunctionFacts& Of(const tree::Function& function) const {
    return *by_source_.at(&function);
  }
  const VariableFacts& Of(const tree::Variable& variable) const { return variables_.at(&variable); }
  const ExprFacts& Of(const tree::Expr& expr) const { return exprs_.at(&expr); }

  // Which elements of this array the program can observe, if not all.
  std::optional<ElementUse> ElementUseOf(const tree::Expr& array) const;

  bool Uses(tree::RecordPart::Which part) const { return (record_parts_ >> part & 1) != 0; }

  const ProvenanceAnalysis& provenance() const { return provenance_; }

 private:
  class Collector;

  // Counts the uses of an expression or variable, to tell whether all of them are partial.
  struct UseCount {
    size_t all = 0;
    size_t partial = 0;
    bool is_measured = false;
    std::vector<const tree::Expr*> indices;
    // The calls that it is an argument of: the variable that names the callee, and the position.
    std::vector<std::pair<const tree::Variable*, size_t>> passes;
  };
  using Variables = std::unordered_set<const tree::Variable*>;

  // Each returns false if it cannot tell. `seen` has the variables that need no second look.
  bool AddElementUse(const void* array, ElementUse& use, Variables& seen) const;
  bool AddConstants(const tree::Expr& index, std::vector<size_t>& values, Variables& seen) const;

  ProvenanceAnalysis provenance_;
  std::deque<FunctionFacts> functions_;
  std::unordered_map<const tree::Function*, FunctionFacts*> by_source_;
  std::unordered_map<const tree::Variable*, VariableFacts> variables_;
  std::unordered_map<const tree::Expr*, ExprFacts> exprs_;
  std::unordered_map<const void*, UseCount> uses_;
  std::unordered_map<const tree::Expr*, const tree::Variable*> initialized_by_;
  // What a variable may start as: its initialiser, or all the arguments for a parameter.
  std::unordered_map<const tree::Variable*, tree::Exprs> first_values_;
  unsigned record_parts_ = 0;
};

}  // namespace szl::lower
