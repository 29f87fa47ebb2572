#include "driver/saved_settings.h"

#include <set>
#include <utility>
#include <vector>

#include "check/walk.h"

namespace szl {
namespace {

using Initializers = std::map<const tree::Variable*, const tree::Expr*>;

// Finds the statics that some code reads, directly or through functions and other statics.
class StaticsRead : public tree::Walker {
 public:
  explicit StaticsRead(const Initializers& initializers) : initializers_(initializers) {}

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
    const auto found = initializers_.find(tree::VariableOf(&expr));
    if (found != initializers_.end() && variables_.insert(found->first).second)
      pending_.push_back(found->second);
    VisitParts(expr);
  }

  void Visit(const tree::Stmt& stmt) override {
    if (const auto* emit = std::get_if<tree::Emit>(&stmt.node))
      destinations_.push_back(emit->destination);
    VisitParts(stmt);
  }

  const Initializers& initializers_;
  std::set<const tree::Variable*> variables_;
  std::vector<const tree::Expr*> pending_;
  std::vector<const tree::Expr*> destinations_;
};

}  // namespace

Result<Settings> RecallSettings(const CheckedProgram& program, const Lineage& saved) {
  Initializers initializers;
  for (const tree::Stmt* stmt : program.tree.statics) {
    if (const auto* declared = std::get_if<tree::Declare>(&stmt->node))
      initializers[declared->variable] = declared->initializer;
  }
  StaticsRead by_finally(initializers);
  for (const tree::FinallyBlock& block : program.tree.finally_blocks) by_finally.Add(block.code);
  StaticsRead by_destinations(initializers);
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
