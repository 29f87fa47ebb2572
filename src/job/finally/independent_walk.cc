#include "job/finally/independent_walk.h"

#include <algorithm>
#include <set>

#include "base/overloaded.h"
#include "check/walk.h"
#include "intrinsics/intrinsic.h"

namespace szl {
namespace {

// Whether every function, of those that a block might call, does only what its arguments say and
// emits only to tables that it names.
bool HasOnlyPlainFunctions(const tree::Program& program) {
  struct Finder final : tree::Walker {
    explicit Finder(std::span<const tree::Table> declared) : tables(declared) {}

    void Visit(const tree::Expr& expr) override {
      const auto* call = std::get_if<tree::IntrinsicCall>(&expr.node);
      is_plain &= call == nullptr || call->intrinsic->effect == Effect::kPure;
      VisitParts(expr);
    }
    void Visit(const tree::Stmt& stmt) override {
      if (const auto* emit = std::get_if<tree::Emit>(&stmt.node))
        is_plain &=
            std::ranges::count(tables, tree::VariableOf(emit->table), &tree::Table::variable) != 0;
      VisitParts(stmt);
    }

    std::span<const tree::Table> tables;
    bool is_plain = true;
  } finder(program.tables);
  for (const tree::Function& function : program.functions) finder.Walk(function.body);
  return finder.is_plain;
}

// Looks for what would tell one run over the whole table from several runs over its parts.
class DependenceFinder final : public tree::Walker {
 public:
  explicit DependenceFinder(size_t walked) : walked_(walked) {}

  // It is repeated for each part, and so must also be quick.
  void CheckPreamble(const tree::Stmt& stmt) {
    const auto* declare = std::get_if<tree::Declare>(&stmt.node);
    has_found_ |= declare == nullptr || declare->variable->type->plain().is_container();
    VisitParts(stmt);
  }

  void CheckBody(const tree::Stmt& loop) {
    loop_ = &loop;
    Walk(std::get<tree::Loop>(loop.node).body);
  }

  bool has_found() const { return has_found_; }

 private:
  void Visit(const tree::Expr& expr) override {
    using enum tree::ReadTable::What;
    if (const auto* read = std::get_if<tree::ReadTable>(&expr.node)) {
      has_found_ |= read->what == kResultOfKey ? !read->arguments.empty() || read->table == walked_
                                               : read->what == kHasKeyAt;
    }
    has_found_ |= std::holds_alternative<tree::FunctionLiteral>(expr.node) ||
                  (loop_ == nullptr && tree::CalleeOf(expr) != nullptr);
    VisitParts(expr);
  }

  void Visit(const tree::Stmt& stmt) override {
    const auto changes = [&](const tree::Variable* variable) {
      has_found_ |= !of_one_row_.contains(variable);
    };
    has_found_ |= loop_ == nullptr;
    std::visit(
        Overloaded{[&](const tree::Declare& node) { of_one_row_.insert(node.variable); },
                   [&](const tree::Assign& node) { changes(tree::RootVariable(*node.place)); },
                   [&](const tree::Increment& node) { changes(tree::RootVariable(*node.place)); },
                   [&](const tree::ClearProto& node) { changes(tree::RootVariable(*node.place)); },
                   [&](const tree::Undefine& node) { changes(node.variable); },
                   [&](const tree::Break& node) { has_found_ |= node.target == loop_; },
                   [&](const tree::Return&) { has_found_ = true; }, [](const auto&) {}},
        stmt.node);
    VisitParts(stmt);
  }

  const size_t walked_;
  const tree::Stmt* loop_ = nullptr;  // Null in the preamble.
  std::set<const tree::Variable*> of_one_row_;
  bool has_found_ = false;
};

}  // namespace

// check/statements/for_each.cc makes the loop: a scope with the position, and then the loop proper.
std::optional<size_t> IndependentWalkOf(const tree::Program& program,
                                        const tree::FinallyBlock& block) {
  const tree::Block& body = std::get<tree::FunctionLiteral>(block.code->node).function->body;
  const auto* scope = body.empty() ? nullptr : std::get_if<tree::Scope>(&body.back()->node);
  if (scope == nullptr || scope->body.size() != 2) return std::nullopt;
  const auto* loop = std::get_if<tree::Loop>(&scope->body[1]->node);
  if (loop == nullptr || loop->condition == nullptr) return std::nullopt;
  const auto* read = std::get_if<tree::ReadTable>(&loop->condition->node);
  if (read == nullptr || read->what != tree::ReadTable::What::kHasKeyAt) return std::nullopt;

  DependenceFinder finder(read->table);
  for (const tree::Stmt* stmt : std::span(body).first(body.size() - 1)) finder.CheckPreamble(*stmt);
  finder.CheckBody(*scope->body[1]);
  if (finder.has_found() || !HasOnlyPlainFunctions(program)) return std::nullopt;
  return read->table;
}

}  // namespace szl
