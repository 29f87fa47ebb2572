#include "syntax/ast.h"

#include <algorithm>

#include "base/overloaded.h"

namespace szl::ast {

Path PathOf(const Expr& expr) {
  Path path;
  const Expr* part = &expr;
  while (const auto* member = std::get_if<Member>(&part->node)) {
    path.push_back(member->name);
    part = member->base;
  }
  const auto* identifier = std::get_if<Identifier>(&part->node);
  if (identifier == nullptr) return {};
  path.push_back({identifier->name, part->span});
  std::ranges::reverse(path);
  return path;
}

Exprs OperandsOf(const Expr& expr) {
  Exprs operands = std::visit(
      Overloaded{
          [](const Member& node) { return Exprs{node.base}; },
          [](const Subscript& node) { return Exprs{node.base, node.begin, node.end}; },
          [](const Unary& node) { return Exprs{node.operand}; },
          [](const Binary& node) { return Exprs{node.left, node.right}; },
          [](const Conditional& node) { return Exprs{node.condition, node.then, node.otherwise}; },
          [](const Call& node) {
            Exprs all;
            for (const Argument& argument : node.arguments) all.push_back(argument.value);
            all.push_back(node.filter);
            return all;
          },
          [](const Composite& node) { return node.items; }, [](const auto&) { return Exprs(); }},
      expr.node);
  std::erase(operands, nullptr);
  return operands;
}

const Expr* RootOf(const Expr& expr) {
  if (const auto* member = std::get_if<Member>(&expr.node)) return RootOf(*member->base);
  if (const auto* subscript = std::get_if<Subscript>(&expr.node)) return RootOf(*subscript->base);
  return std::holds_alternative<Identifier>(expr.node) ? &expr : nullptr;
}

}  // namespace szl::ast
