#include "driver/saved_settings.h"

#include <set>
#include <utility>
#include <vector>

#include "check/walk.h"

namespace szl {
namespace {

// Finds the statics that some code reads, directly or through functions and other statics.
class StaticsRead : public tree::Walker {
 public:
  explicit StaticsRead(const CheckedProgram& program) {
    for (const tree::Stmt* stmt : program.tree.statics) {
      if (const auto* declared = std::get_if<tree::Declare>(&stmt->node))
        initializers_[declared->variable] = declared->initializer;
    }
    for (const auto& [span, variable] : program.folded_uses)
      folded_uses_[{span.file, span.begin}] = variable;
  }

  void Add(const tree::Expr* code) {
    // A list, not recursion: a chain of statics may be as long as the program.
    for (pending_.push_back(code); !pending_.empty();) {
      const tree::Expr* const next = pending_.back();
      pending_.pop_back();
      Walk(next);
    }
  }

  bool Contains(const tree::Variable* variable) const { return variables_.contains(variable); }

  // The file() and proc() clauses of the emits in that code.
  const std::vector<const tree::Expr*>& destinations() const { return destinations_; }

 private:
  void Visit(const tree::Expr& expr) override {
    Note(tree::VariableOf(&expr));
    const auto* const function = std::get_if<tree::FunctionLiteral>(&expr.node);
    if (function != nullptr && !functions_.insert(function->function).second) return;
    if (std::holds_alternative<tree::Literal>(expr.node)) {
      const auto end = folded_uses_.lower_bound({expr.span.file, expr.span.end});
      for (auto use = folded_uses_.lower_bound({expr.span.file, expr.span.begin}); use != end;
           ++use)
        Note(use->second);
    }
    VisitParts(expr);
  }

  void Note(const tree::Variable* variable) {
    const auto found = initializers_.find(variable);
    if (found != initializers_.end() && variables_.insert(variable).second)
      pending_.push_back(found->second);
  }

  void Visit(const tree::Stmt& stmt) override {
    if (const auto* emit = std::get_if<tree::Emit>(&stmt.node))
      destinations_.push_back(emit->destination);
    VisitParts(stmt);
  }

  std::map<const tree::Variable*, const tree::Expr*> initializers_;
  std::map<std::pair<uint32_t, uint32_t>, const tree::Variable*> folded_uses_;  // By their places.
  std::set<const tree::Variable*> variables_;
  std::set<const tree::Function*> functions_;
  std::vector<const tree::Expr*> pending_;
  std::vector<const tree::Expr*> destinations_;
};

}  // namespace

Result<Settings> RecallSettings(const CheckedProgram& program, const Lineage& saved) {
  StaticsRead by_finally(program);
  for (const tree::FinallyBlock& block : program.tree.finally_blocks) by_finally.Add(block.code);
  StaticsRead by_destinations(program);
  for (const tree::Expr* clause : by_finally.destinations()) by_destinations.Add(clause);

  Settings recalled;
  for (const auto& [name, value] : saved.settings) {
    const auto settable = program.settable_statics.find(name);
    if (settable == program.settable_statics.end() || program.settings.contains(name)) continue;
    if (by_destinations.Contains(settable->second)) {
      return Error(
          "the saved run had --set={}, which names a file or command of `finally`; give it again",
          value ? name + '=' + *value : name);
    }
    if (value) {
      recalled[name] = *value;
    } else if (by_finally.Contains(settable->second)) {
      return Error(
          "`finally` reads `{0}`, of which the results have no one value; give --set={0}=...",
          name);
    }
  }
  return recalled;
}

}  // namespace szl
