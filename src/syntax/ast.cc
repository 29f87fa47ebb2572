#include "syntax/ast.h"

#include <algorithm>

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

const Expr* RootOf(const Expr& expr) {
  if (const auto* member = std::get_if<Member>(&expr.node)) return RootOf(*member->base);
  if (const auto* subscript = std::get_if<Subscript>(&expr.node)) return RootOf(*subscript->base);
  return std::holds_alternative<Identifier>(expr.node) ? &expr : nullptr;
}

}  // namespace szl::ast
