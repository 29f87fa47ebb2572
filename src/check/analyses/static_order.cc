// Statics and tables are made in the order in which their declarations end. So a function's own
// statics come before it, and one of them can call it too soon:
//
//   static f := function(): int { static n := f(); return n; };
//
// An initializer that makes a call is taken to run every function that it can reach by name.
#include <unordered_set>

#include "check/constructs.h"
#include "check/walk.h"

namespace szl::check {
namespace {

// What the initializer of a static, or the parameter of a table, needs.
class Initializer : public tree::Walker {
 public:
  explicit Initializer(const tree::Expr* expr) { Walk(expr); }

  tree::Exprs uses;  // Of statics, within its functions too.
  bool makes_call = false;

 private:
  void Visit(const tree::Expr& expr) final {
    const tree::Variable* variable = tree::VariableOf(&expr);
    if (variable != nullptr && variable->is_static) uses.push_back(&expr);
    makes_call |= functions_ == 0 && tree::CalleeOf(expr) != nullptr;
    const bool is_function = std::holds_alternative<tree::FunctionLiteral>(expr.node);
    functions_ += is_function;
    VisitParts(expr);
    functions_ -= is_function;
  }

  void Visit(const tree::Stmt& stmt) final {
    // It calls the table's clauses.
    makes_call |= functions_ == 0 && std::holds_alternative<tree::Emit>(stmt.node);
    VisitParts(stmt);
  }

  int functions_ = 0;
};

class StaticOrderChecker {
 public:
  explicit StaticOrderChecker(CheckContext& context) : context_(context) {}

  void Run() {
    std::vector<const tree::Variable*> order;
    for (const tree::Stmt* stmt : context_.output.tree.statics) {
      const auto [variable, value] = AsDeclare(*stmt);
      order.push_back(variable);
      unexplored_.emplace(variable, Initializer(value));
      // A function takes no code to make.
      if (value == nullptr || !std::holds_alternative<tree::FunctionLiteral>(value->node)) {
        unmade_.insert(variable);
      }
    }
    for (const tree::Variable* variable : order) {
      const auto initializer = unexplored_.find(variable);
      if (initializer != unexplored_.end() && initializer->second.makes_call) Explore(*variable);
      unmade_.erase(variable);
    }
  }

 private:
  tree::Declare AsDeclare(const tree::Stmt& stmt) const {
    if (const auto* declare = std::get_if<tree::Declare>(&stmt.node)) return *declare;
    const tree::Table& table =
        context_.output.tree.tables[std::get<tree::DeclareTable>(stmt.node).table];
    return {table.variable, table.parameter};
  }

  // What is safe to use now stays so, and need not be explored again.
  void Explore(const tree::Variable& initialized) {
    tree::Exprs pending = unexplored_.extract(&initialized).mapped().uses;
    while (!pending.empty()) {
      const tree::Expr* use = pending.back();
      pending.pop_back();
      const tree::Variable* used = tree::VariableOf(use);
      if (unmade_.contains(used)) {
        context_.Error(initialized.span, "initializing `{}` may use `{}` before it exists",
                       initialized.name, used->name);
        return context_.diagnostics.Note(use->span, "it is used here");
      }
      if (const auto entry = unexplored_.extract(used)) {
        pending.insert(pending.end(), entry.mapped().uses.begin(), entry.mapped().uses.end());
      }
    }
  }

  CheckContext& context_;
  std::unordered_map<const tree::Variable*, Initializer> unexplored_;
  std::unordered_set<const tree::Variable*> unmade_;
};

}  // namespace

void CheckStaticOrder(CheckContext& context) { StaticOrderChecker(context).Run(); }

}  // namespace szl::check
