// Optional values. Like an undefined value, an absent one is a jump for as long as it can be: in
// `number(record.status) >= 500` each step goes straight to one exit, and the others work on plain
// values. Only what is stored or passed on is given the form of an optional.
#include "base/assert.h"
#include "check/walk.h"
#include "lower/function_lowerer.h"
#include "lower/host_routines.h"

namespace szl::lower {
namespace {

// The optional `x`, if `expr` is `!x`.
const tree::Expr* NegatedOptional(const tree::Expr& expr) {
  const auto* lift = std::get_if<tree::Lift>(&expr.node);
  const auto* unary = lift == nullptr ? nullptr : std::get_if<tree::Unary>(&lift->body->node);
  if (unary == nullptr || unary->op != tree::UnaryOp::kNot) return nullptr;
  return tree::LiftedOperandOf(*unary->operand);
}

}  // namespace

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::Lift& node) {
  if (state_.facts.Of(expr).is_constant) return LowerConstant(expr);
  return LowerOrElse(*expr.type, Value::Absent(), [&](const Exit& absent) -> Operand {
    const Operand value = LowerWithin(absent, *node.body);
    return node.body->type->is_scalar() ? Operand{Compute(Op::kWrap, value.reg), true} : value;
  });
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::Unwrap& node) {
  switch (node.if_absent) {
    case tree::Unwrap::IfAbsent::kLeaveLift:
      return LowerIfPresent(*node.operand, Exit(lift_exit_));
    case tree::Unwrap::IfAbsent::kFail: {
      const Label failed = UndefinedBecause([&] { return BlameAbsent(node.name); }, {});
      return LowerIfPresent(*node.operand, {failed, temporaries_.mark()});
    }
    case tree::Unwrap::IfAbsent::kZero:
      if (expr.type->kind == Kind::kBool) return LowerCondition(expr);
      return LowerOrElse(*expr.type, Value{},
                         [&](const Exit& absent) { return LowerIfPresent(*node.operand, absent); });
  }
  SZL_UNREACHABLE();
}

// What `lower` gives, or `otherwise` if it takes its exit. The type is not a scalar.
FunctionLowerer::Operand FunctionLowerer::LowerOrElse(
    const Type& type, const Value& otherwise, const std::function<Operand(const Exit&)>& lower) {
  const Reg result = NewTemporary(type);
  const Exit absent = {builder_.NewLabel(), temporaries_.mark()};
  const Label done = builder_.NewLabel();

  const Operand value = lower(absent);
  // A borrowed value stays so, unless it may be part of a temporary that ends here.
  const bool is_owned = value.is_owned || temporaries_.mark().references > absent.mark.references;
  if (is_owned) Take(value, type);
  Move(result, value.reg);
  temporaries_.PopTo(absent.mark);
  builder_.Jump(done);

  builder_.Bind(absent.label);
  Move(result, LoadConstant(otherwise));
  temporaries_.PopTo(absent.mark);
  builder_.Bind(done);
  return is_owned ? Own(result, type) : Operand{result};
}

// Lowers the body of a Lift.
FunctionLowerer::Operand FunctionLowerer::LowerWithin(const Exit& absent, const Expr& body) {
  const Exit outer = std::exchange(lift_exit_, absent);
  const Operand value = Lower(body);
  lift_exit_ = outer;
  return value;
}

// The plain value of an optional expression.
FunctionLowerer::Operand FunctionLowerer::LowerIfPresent(const Expr& optional, const Exit& absent) {
  const auto* lift = std::get_if<tree::Lift>(&optional.node);
  const Expr& source = lift == nullptr ? optional : *lift->body;
  const Operand value = LowerWithin(absent, source);
  return source.type->is_optional() ? Unwrap(value, source.type->plain(), absent) : value;
}

FunctionLowerer::Operand FunctionLowerer::Unwrap(Operand optional, const Type& held,
                                                 const Exit& absent) {
  builder_.Branch(Op::kJumpIfAbsent, optional.reg,
                  temporaries_.CleanupTo(absent.mark, absent.label));
  if (!held.is_scalar()) return optional;
  const Reg scalar = NewTemporary(held);
  builder_.Emit({Op::kUnwrap, scalar, optional.reg});
  return {scalar, true};
}

// `&&` or `||` on optional bools. The result is the left operand if that is decisive, as false is
// for `&&`; or else the right one, if that is decisive or absent; or else the left one again.
FunctionLowerer::Operand FunctionLowerer::LowerThreeValued(const Expr& expr,
                                                           const tree::Binary& node) {
  const bool is_or = node.op == tree::BinaryOp::kOrElse;
  const Reg result = NewTemporary(*expr.type);
  const Reg right = NewTemporary(*expr.type);
  const Label undecided = builder_.NewLabel();
  const Label take_right = builder_.NewLabel();
  const Label done = builder_.NewLabel();

  LowerInto(result, *node.left);
  builder_.Branch(Op::kJumpIfAbsent, result, undecided);
  builder_.Branch(is_or ? Op::kJumpIf : Op::kJumpUnless, result, done);

  builder_.Bind(undecided);
  LowerInto(right, *node.right);
  builder_.Branch(Op::kJumpIfAbsent, right, take_right);
  builder_.Branch(is_or ? Op::kJumpUnless : Op::kJumpIf, right, done);

  builder_.Bind(take_right);
  Move(result, right);
  builder_.Bind(done);
  return {result, true};
}

// Asks whether an optional bool is present and equal to `truth`. Goes to `target` if the answer is
// `if_so`, and otherwise on. Leaves no temporaries.
void FunctionLowerer::JumpOnTruth(const Expr& optional, bool truth, bool if_so, Label target) {
  if (const Expr* negated = NegatedOptional(optional))
    return JumpOnTruth(*negated, !truth, if_so, target);

  const Label past = builder_.NewLabel();
  if (const auto* binary = std::get_if<tree::Binary>(&optional.node)) {
    // One operand is enough to make `||` true, or `&&` false. Otherwise it takes both.
    const bool decisive = (binary->op == tree::BinaryOp::kOrElse) == truth;
    JumpOnTruth(*binary->left, truth, decisive, decisive == if_so ? target : past);
    JumpOnTruth(*binary->right, truth, if_so, target);
  } else {
    const Exit absent = {if_so ? past : target, temporaries_.mark()};
    const Reg value = LowerIfPresent(optional, absent).reg;
    temporaries_.PopTo(absent.mark);
    builder_.Branch(truth == if_so ? Op::kJumpIf : Op::kJumpUnless, value, target);
  }
  builder_.Bind(past);
}

}  // namespace szl::lower
