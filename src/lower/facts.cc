#include "lower/facts.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/overloaded.h"
#include "check/walk.h"
#include "intrinsics/intrinsic.h"

namespace szl::lower {

// It bounds the depth of recursion, and the time for each array.
constexpr size_t kMostVariablesFollowed = 256;

class Facts::Collector final : public tree::Walker {
 public:
  Collector(const tree::Program& program, Facts& facts) : program_(program), facts_(facts) {}

  void Collect() {
    FunctionFacts& statics = AddFunction(nullptr);
    FunctionFacts& main = AddFunction(nullptr);
    VisitBody(statics, program_.statics);
    VisitBody(main, program_.main);
    current_ = &statics;
    for (const tree::FinallyBlock& block : program_.finally_blocks) Visit(*block.code);
    for (auto& [variable, facts] : facts_.variables_) {
      if (facts.is_assigned || facts.is_undefined_explicitly) facts.function = nullptr;
    }
    for (const auto& [variable, facts] : facts_.variables_) {
      const std::vector<const tree::Call*>& calls = direct_calls_[variable];
      if (facts.function == nullptr || facts_.uses_[variable].all != calls.size()) continue;
      for (size_t i = 0; const tree::Variable* parameter : facts.function->source->parameters) {
        Of(*parameter).is_consumed = parameter->type->is_counted() && Of(*parameter).is_assigned;
        for (const tree::Call* call : calls)
          facts_.first_values_[parameter].push_back(call->arguments[i]);
        ++i;
      }
    }
  }

 private:
  FunctionFacts& AddFunction(const tree::Function* source) {
    return facts_.functions_.emplace_back(FunctionFacts{
        source, facts_.functions_.size(), current_, current_ == nullptr ? 0 : current_->depth + 1});
  }

  void VisitBody(FunctionFacts& function, const tree::Block& body) {
    FunctionFacts* outer = std::exchange(current_, &function);
    if (function.source != nullptr) {
      for (const auto* parameter : function.source->parameters) Of(*parameter).owner = current_;
    }
    Walk(body);
    current_ = outer;
  }

  void Visit(const tree::Stmt& stmt) override {
    const auto assign = [&](const tree::Expr* place) {
      Of(*tree::RootVariable(*place)).is_assigned = true;
      VisitParts(stmt);
    };
    std::visit(Overloaded{
                   [&](const tree::Declare& node) { VisitDeclare(node); },
                   [&](const tree::DeclareTable& node) {
                     const tree::Table& table = program_.tables[node.table];
                     Of(*table.variable).table = node.table;
                     if (table.parameter != nullptr) Visit(*table.parameter);
                   },
                   [&](const tree::Assign& node) { assign(node.place); },
                   [&](const tree::Increment& node) { assign(node.place); },
                   [&](const tree::ClearProto& node) { assign(node.place); },
                   [&](const tree::Undefine& node) {
                     Of(*node.variable).is_undefined_explicitly = true;
                     Use(*node.variable);
                   },
                   [&](const auto&) { VisitParts(stmt); },
               },
               stmt.node);
  }

  void VisitDeclare(const tree::Declare& node) {
    VariableFacts& variable = Of(*node.variable);
    variable.owner = current_;
    if (node.initializer == nullptr) return;
    // A function may name itself, since it cannot run before it has been declared.
    const auto* literal = std::get_if<tree::FunctionLiteral>(&node.initializer->node);
    if (literal == nullptr) being_initialized_.insert(node.variable);
    Visit(*node.initializer);
    being_initialized_.erase(node.variable);
    if (literal != nullptr) variable.function = facts_.by_source_.at(literal->function);
    facts_.first_values_[node.variable].push_back(node.initializer);
    facts_.initialized_by_[&tree::WithoutLifting(*node.initializer)] = node.variable;
  }

  void Visit(const tree::Expr& expr) override {
    const ExprFacts siblings = std::exchange(parts_, {.is_constant = true});
    if (!std::holds_alternative<tree::FunctionLiteral>(expr.node)) VisitParts(expr);
    const bool parts_are_constant = parts_.is_constant;
    ExprFacts found = {parts_.may_assign, parts_.has_dollar};
    if (&tree::WithoutLifting(expr) == &expr) ++UsesOf(expr).all;
    std::visit(Overloaded{
                   [&](const tree::Literal&) { found.is_constant = true; },
                   [&](const tree::Absent&) { found.is_constant = true; },
                   [&](const tree::Lift&) { found.is_constant = parts_are_constant; },
                   [&](const tree::Convert& node) {
                     found.is_constant = IsNumberLiteral(expr, *node.arguments[0]);
                   },
                   [&](const tree::Composite&) {
                     found.is_constant = parts_are_constant && !expr.type->is_basic();
                   },
                   [&](const tree::VariableRef& node) { Use(*node.variable); },
                   [&](const tree::FunctionLiteral& node) { VisitFunction(*node.function); },
                   [&](const tree::RecordPart& node) { facts_.record_parts_ |= 1U << node.which; },
                   [&](const tree::Dollar&) { found.has_dollar = true; },
                   [&](const tree::Call& node) {
                     found.may_assign = true;
                     NoteCall(node);
                   },
                   [&](const tree::BlockExpr&) { found.may_assign = true; },

                   [&](const tree::Defined& node) { ++UsesOf(*node.operand).partial; },
                   [&](const tree::Present& node) { ++UsesOf(*node.operand).partial; },
                   [&](const tree::Index& node) { NoteIndex(node); },
                   [&](const tree::IntrinsicCall& node) {
                     found.may_assign |= tree::ComparisonOf(expr) != nullptr;
                     if (node.intrinsic->name == "element" && node.arguments.size() == 2)
                       NoteIndex({node.arguments[0], node.arguments[1]});
                   },
                   [&](const tree::Unary& node) {
                     if (node.op != tree::UnaryOp::kLength) return;
                     ++UsesOf(*node.operand).partial;
                     UsesOf(*node.operand).is_measured = true;
                   },
                   [](const auto&) {},
               },
               expr.node);
    facts_.exprs_[&expr] = found;
    parts_ = {siblings.may_assign || found.may_assign, siblings.has_dollar || found.has_dollar,
              siblings.is_constant && found.is_constant};
  }

  void VisitFunction(const tree::Function& function) {
    FunctionFacts*& facts = facts_.by_source_[&function];
    if (facts != nullptr) return;
    facts = &AddFunction(&function);
    VisitBody(*facts, function.body);
  }

  void Use(const tree::Variable& variable) {
    VariableFacts& facts = Of(variable);
    facts.is_used_by_initializer |= being_initialized_.contains(&variable);
    if (variable.is_static) return;
    for (FunctionFacts* user = current_; user != facts.owner; user = user->parent) {
      facts.is_captured = true;
      if (user->linked == nullptr || user->linked->depth < facts.owner->depth) {
        user->linked = facts.owner;
      }
      user->parent->is_linked_to |= user->parent == facts.owner;
    }
  }

  // A number has no literal of its own: it is converted from that of an int, uint or float.
  static bool IsNumberLiteral(const tree::Expr& conversion, const tree::Expr& value) {
    return conversion.type->kind == Kind::kNumber && value.type->is_scalar() &&
           std::holds_alternative<tree::Literal>(value.node);
  }

  void NoteIndex(const tree::Index& node) {
    UseCount& uses = UsesOf(*node.base);
    ++uses.partial;
    uses.indices.push_back(node.index);
  }

  void NoteCall(const tree::Call& node) {
    const tree::Variable* const callee = tree::VariableOf(node.callee);
    if (callee == nullptr) return;
    direct_calls_[callee].push_back(&node);
    for (size_t i = 0; i < node.arguments.size(); ++i) {
      UseCount& uses = UsesOf(*node.arguments[i]);
      ++uses.partial;
      uses.passes.emplace_back(callee, i);
    }
  }

  VariableFacts& Of(const tree::Variable& variable) { return facts_.variables_[&variable]; }

  UseCount& UsesOf(const tree::Expr& used) {
    const tree::Expr& expr = tree::WithoutLifting(used);
    const auto* reference = std::get_if<tree::VariableRef>(&expr.node);
    return reference == nullptr ? facts_.uses_[&expr] : facts_.uses_[reference->variable];
  }

  const tree::Program& program_;
  Facts& facts_;
  FunctionFacts* current_ = nullptr;
  std::unordered_map<const tree::Variable*, std::vector<const tree::Call*>> direct_calls_;
  ExprFacts parts_;  // Of the parts visited so far of the current expression, taken together.
  std::unordered_set<const tree::Variable*> being_initialized_;
};

Facts::Facts(const tree::Program& program) : provenance_(program) {
  Collector(program, *this).Collect();
}

std::optional<ElementUse> Facts::ElementUseOf(const tree::Expr& array) const {
  if (array.type->kind != Kind::kArray) return std::nullopt;
  const void* used = &array;
  if (const auto named = initialized_by_.find(&array); named != initialized_by_.end()) {
    if (uses_.at(&array).all != 1 || Of(*named->second).is_assigned) return std::nullopt;
    used = named->second;
  }
  ElementUse use;
  if (Variables seen; !AddElementUse(used, use, seen)) return std::nullopt;
  std::ranges::sort(use.indices);
  use.indices.erase(std::unique(use.indices.begin(), use.indices.end()), use.indices.end());
  return use;
}

bool Facts::AddElementUse(const void* array, ElementUse& use, Variables& seen) const {
  const auto counted = uses_.find(array);
  if (counted == uses_.end()) return true;
  const UseCount& uses = counted->second;
  use.length |= uses.is_measured;
  const auto add_index = [&](const tree::Expr* index) {
    return AddConstants(*index, use.indices, seen);
  };
  const auto add_pass = [&](const std::pair<const tree::Variable*, size_t>& pass) {
    const FunctionFacts* const callee = Of(*pass.first).function;
    if (callee == nullptr) return false;
    const tree::Variable* const parameter = callee->source->parameters[pass.second];
    return !Of(*parameter).is_assigned && seen.size() < kMostVariablesFollowed &&
           (!seen.insert(parameter).second || AddElementUse(parameter, use, seen));
  };
  return uses.partial == uses.all && std::ranges::all_of(uses.indices, add_index) &&
         std::ranges::all_of(uses.passes, add_pass);
}

bool Facts::AddConstants(const tree::Expr& index, std::vector<size_t>& values,
                         Variables& seen) const {
  if (const auto* literal = std::get_if<tree::Literal>(&index.node)) {
    values.push_back(literal->value.bits);
    return literal->value.bits <= INT32_MAX;
  }
  const tree::Variable* const variable = tree::VariableOf(&index);
  const auto first = first_values_.find(variable);
  if (first == first_values_.end() || Of(*variable).is_assigned ||
      seen.size() >= kMostVariablesFollowed)
    return false;
  return !seen.insert(variable).second ||
         std::ranges::all_of(first->second, [&](const tree::Expr* value) {
           return AddConstants(*value, values, seen);
         });
}

}  // namespace szl::lower
