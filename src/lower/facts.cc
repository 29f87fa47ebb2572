#include "lower/facts.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/overloaded.h"
#include "check/walk.h"
#include "intrinsics/intrinsic.h"

namespace szl::lower {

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
      if (facts.function == nullptr || facts_.uses_[variable].all != direct_calls_[variable])
        continue;
      for (const tree::Variable* parameter : facts.function->source->parameters) {
        Of(*parameter).is_consumed = parameter->type->is_counted() && Of(*parameter).is_assigned;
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
                     ++direct_calls_[tree::VariableOf(node.callee)];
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
                     UsesOf(*node.operand).elements.length = true;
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
    const auto* index = std::get_if<tree::Literal>(&node.index->node);
    if (index == nullptr || index->value.bits > INT32_MAX) return;
    UseCount& uses = UsesOf(*node.base);
    ++uses.partial;
    uses.elements.indices.push_back(index->value.bits);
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
  std::unordered_map<const tree::Variable*, size_t> direct_calls_;
  ExprFacts parts_;  // Of the parts visited so far of the current expression, taken together.
  std::unordered_set<const tree::Variable*> being_initialized_;
};

Facts::Facts(const tree::Program& program) : provenance_(program) {
  Collector(program, *this).Collect();
}

std::optional<ElementUse> Facts::ElementUseOf(const tree::Expr& array) const {
  if (array.type->kind != Kind::kArray) return std::nullopt;
  UseCount uses = uses_.at(&array);
  if (const auto named = initialized_by_.find(&array); named != initialized_by_.end()) {
    if (uses.all != 1 || Of(*named->second).is_assigned) return std::nullopt;
    const auto counted = uses_.find(named->second);
    uses = counted == uses_.end() ? UseCount{} : counted->second;
  }
  if (uses.partial != uses.all) return std::nullopt;
  std::vector<size_t>& indices = uses.elements.indices;
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  return uses.elements;
}

}  // namespace szl::lower
