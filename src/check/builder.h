#pragma once

#include <cstdint>
#include <string_view>

#include "check/tree.h"

namespace szl::check {

inline const Type* ErrorType() { return BasicType(Kind::kError); }
inline const Type* VoidType() { return BasicType(Kind::kVoid); }
inline const Type* BoolType() { return BasicType(Kind::kBool); }
inline const Type* IntType() { return BasicType(Kind::kInt); }
inline const Type* StringType() { return BasicType(Kind::kString); }
inline const Type* BytesType() { return BasicType(Kind::kBytes); }

// Whether it has been reported as wrong, so that nothing more should be said of it.
inline bool IsError(const Type* type) { return type->kind == Kind::kError; }
inline bool IsError(const tree::Expr* expr) { return IsError(expr->type); }

// Null unless `expr` is a literal.
inline const Constant* ConstantOf(const tree::Expr* expr) {
  const auto* literal = std::get_if<tree::Literal>(&expr->node);
  return literal == nullptr || IsError(expr) ? nullptr : &literal->value;
}

// Makes nodes of the checked tree, and checks nothing.
class Builder {
 public:
  explicit Builder(tree::Program& program) : program_(program) {}

  const tree::Expr* Expr(Span span, const Type* type, decltype(tree::Expr::node) node);
  const tree::Expr* Error(Span span) { return Expr(span, ErrorType(), tree::Literal{}); }
  const tree::Expr* Literal(Span span, const Type* type, Constant value);
  const tree::Expr* Int(Span span, int64_t value);
  const tree::Expr* Bool(Span span, bool value);
  const tree::Expr* Reference(Span span, const tree::Variable* variable);
  const tree::Expr* Length(const tree::Expr* operand);
  const tree::Expr* Less(const tree::Expr* left, const tree::Expr* right);
  const tree::Expr* Element(const tree::Expr* array_or_map, const tree::Expr* index);
  const tree::Expr* Field(Span span, const tree::Expr* tuple, size_t field);
  const tree::Expr* Call(Span span, const Type* result, std::string_view intrinsic,
                         tree::Exprs arguments);

  tree::Stmt* Stmt(Span span, decltype(tree::Stmt::node) node);
  tree::Variable* Variable(Span span, std::string_view name, const Type* type);

  // Declares a variable at the end of `block`, and returns a reference to it. A message about an
  // undefined value may show its name.
  const tree::Expr* Temporary(std::string_view name, const tree::Expr* value, tree::Block& block);

  // Makes `loop` into `for (counter := 0; condition; counter++) body`, at the end of `block`.
  void CountWhile(const tree::Expr* condition, const tree::Variable* counter, tree::Block body,
                  tree::Stmt* loop, tree::Block& block);

 private:
  tree::Program& program_;
};

}  // namespace szl::check
