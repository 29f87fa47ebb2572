// Optional values, and the choice between two values.
//
// An operation is checked as if its operands were plain, and the result is then made optional. So
// no operator, conversion or intrinsic needs a rule of its own for absent values.
#include <algorithm>

#include "check/constructs.h"
#include "check/walk.h"

namespace szl::check {
namespace {

using IfAbsent = tree::Unwrap::IfAbsent;

const tree::Expr* Unwrapped(CheckContext& context, const tree::Expr* expr, IfAbsent if_absent) {
  if (!expr->type->is_optional()) return expr;
  std::string name = if_absent == IfAbsent::kFail ? context.Quote(expr->span) : "";
  return context.build.Expr(expr->span, &expr->type->plain(),
                            tree::Unwrap{expr, if_absent, std::move(name)});
}

}  // namespace

const Type* UntypedAbsent() {
  static const Type type = {.kind = Kind::kVoid};
  return &type;
}

const tree::Expr* LiftOperand(CheckContext& context, const tree::Expr* expr) {
  return Unwrapped(context, expr, IfAbsent::kLeaveLift);
}

const tree::Expr* UndefinedIfAbsent(CheckContext& context, const tree::Expr* expr) {
  return Unwrapped(context, expr, IfAbsent::kFail);
}

const tree::Expr* ZeroIfAbsent(CheckContext& context, const tree::Expr* expr) {
  return Unwrapped(context, expr, IfAbsent::kZero);
}

const tree::Expr* CoerceOperand(CheckContext& context, const tree::Expr* expr, const Type* type) {
  if (!expr->type->is_optional() || type->is_optional()) return Coerce(context, expr, type);
  const tree::Expr* coerced = Coerce(context, expr, context.types().OptionalOf(type));
  return coerced == nullptr ? nullptr : LiftOperand(context, coerced);
}

const tree::Expr* Lifted(CheckContext& context, const tree::Expr* operation,
                         const tree::Exprs& operands) {
  const auto is_lifted = [](const tree::Expr* operand) {
    return tree::LiftedOperandOf(*operand) != nullptr;
  };
  if (IsError(operation) || std::ranges::none_of(operands, is_lifted)) return operation;
  return context.build.Expr(operation->span, context.types().OptionalOf(operation->type),
                            tree::Lift{operation});
}

const tree::Expr* CheckConditional(CheckContext& context, const ast::Conditional& choice,
                                   Span span) {
  const tree::Expr* condition = CheckCondition(context, *choice.condition);
  const tree::Expr* then = CheckExpr(context, *choice.then);
  const tree::Expr* otherwise = CheckExpr(context, *choice.otherwise);
  if (IsError(then) || IsError(otherwise)) return context.build.Error(span);

  const Type* type = SharedType(context, then, otherwise);
  if (type == nullptr) {
    return context.Error(span, "`?:` needs two values of one type, but {} and {}",
                         Describe(context, then), Describe(context, otherwise));
  }
  return context.build.Expr(
      span, type,
      tree::Conditional{condition, Coerce(context, then, type), Coerce(context, otherwise, type)});
}

}  // namespace szl::check
