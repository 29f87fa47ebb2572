#pragma once

#include "check/tree.h"

namespace szl::tree {

// Visits a tree from the top, in source order. An override goes on down by calling VisitParts.
class Walker {
 public:
  virtual ~Walker() = default;

  virtual void Visit(const Expr& expr) { VisitParts(expr); }
  virtual void Visit(const Stmt& stmt) { VisitParts(stmt); }

  void VisitParts(const Expr& expr);
  void VisitParts(const Stmt& stmt);

  void Walk(const Program& program);
  void Walk(const Block& block);
  void Walk(const Exprs& exprs);
  void Walk(const Expr* expr);  // May be null.

 private:
  template <class... Parts>
  void WalkAll(const Parts&... parts) {
    (Walk(parts), ...);
  }
};

// Null unless `expr` is just a variable.
const Variable* VariableOf(const Expr* expr);

// What a Select, Index or Slice is applied to; null for any other expression.
const Expr* BaseOf(const Expr& expr);

// The function that sort() or sortx() is to order by; null for any other expression.
const Expr* ComparisonOf(const Expr& expr);

// The function of the program's own that `expr` calls, or orders by; null if there is none.
const Expr* CalleeOf(const Expr& expr);

// The optional operand, if `expr` is an Unwrap that leaves its Lift; null for any other expression.
const Expr* LiftedOperandOf(const Expr& expr);

// What computes the value of `expr` when it is present: `expr` less any Lift and Unwrap around it.
const Expr& WithoutLifting(const Expr& expr);

// The variable that a place starts from. Null if `expr` is not a place.
const Variable* RootVariable(const Expr& expr);

}  // namespace szl::tree
