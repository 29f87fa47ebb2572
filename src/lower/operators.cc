#include "base/assert.h"
#include "check/walk.h"
#include "lower/function_lowerer.h"
#include "lower/number_routines.h"
#include "lower/value_routines.h"
#include "runtime/sequences.h"

namespace szl::lower {
namespace {

using ir::Op;
using tree::BinaryOp;

bool IsComparison(BinaryOp op) { return op >= BinaryOp::kEqual && op <= BinaryOp::kGreaterEqual; }
bool IsShortCircuit(BinaryOp op) { return op == BinaryOp::kAndThen || op == BinaryOp::kOrElse; }

// For the operators that cannot fail.
Op ArithmeticOp(BinaryOp op, bool is_float) {
  // clang-format off
  switch (op) {
    case BinaryOp::kAdd: return is_float ? Op::kAddFloat : Op::kAdd;
    case BinaryOp::kSubtract: return is_float ? Op::kSubtractFloat : Op::kSubtract;
    case BinaryOp::kMultiply: return is_float ? Op::kMultiplyFloat : Op::kMultiply;
    case BinaryOp::kShiftLeft: return Op::kShiftLeft;
    case BinaryOp::kShiftRight: return Op::kShiftRight;
    case BinaryOp::kBitAnd: return Op::kAnd;
    case BinaryOp::kBitOr: return Op::kOr;
    case BinaryOp::kBitXor: return Op::kXor;
    default: SZL_UNREACHABLE();
  }
  // clang-format on
}

Op LessOp(Kind kind, bool or_equal) {
  if (kind == Kind::kFloat) return or_equal ? Op::kLessEqualFloat : Op::kLessFloat;
  if (kind == Kind::kInt || kind == Kind::kDuration) return or_equal ? Op::kLessEqual : Op::kLess;
  return or_equal ? Op::kLessEqualUnsigned : Op::kLessUnsigned;
}

// The operands of `text == "constant"`, or of !=, in either order. Null for anything else.
std::pair<const tree::Expr*, const tree::Literal*> TextComparedWithConstant(
    const tree::Binary& node) {
  if (node.left->type->is_scalar()) return {};
  if (node.op != BinaryOp::kEqual && node.op != BinaryOp::kNotEqual) return {};
  if (const auto* right = std::get_if<tree::Literal>(&node.right->node)) return {node.left, right};
  if (const auto* left = std::get_if<tree::Literal>(&node.left->node)) return {node.right, left};
  return {};
}

}  // namespace

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr&, const tree::Unary& node) {
  const Reg operand = Lower(*node.operand).reg;
  switch (node.op) {
    case tree::UnaryOp::kNegate:
      return {Compute(Op::kSubtract, Word(0), operand), true};
    case tree::UnaryOp::kNot:
      return {Compute(Op::kXor, operand, Word(1)), true};
    case tree::UnaryOp::kComplement:
      return {Compute(Op::kXor, operand, Word(UINT64_MAX)), true};
    case tree::UnaryOp::kLength:
      return {Length(operand, *node.operand->type), true};
  }
  SZL_UNREACHABLE();
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::Binary& node) {
  if (expr.type->is_optional()) return LowerThreeValued(expr, node);
  if (IsShortCircuit(node.op)) return LowerCondition(expr);
  const Type& type = *node.left->type;
  if (const auto [text, constant] = TextComparedWithConstant(node); text != nullptr) {
    const Reg equal = Call(*expr.type, EqualsText(constant->value.text), {Lower(*text).reg}).reg;
    return {node.op == BinaryOp::kEqual ? equal : Compute(Op::kXor, equal, Word(1)), true};
  }
  const std::array<const Expr*, 2> left_first = {node.right, node.left};
  const Regs operands = LowerAll(left_first);
  const Reg left = operands[1];
  const Reg right = operands[0];

  if (IsComparison(node.op)) return {Compare(node.op, type, left, right), true};
  if (type.is_counted()) {
    // Extending `t.children` in place with `t` itself would make a cycle.
    const bool could_cycle = BaseOf(*node.left) != nullptr && SequenceLayout(type).is_recursive();
    return Call(type, Join(type), {could_cycle ? Pin({left}, type).reg : left, right});
  }
  if (!type.is_basic() || !node.right->type->is_basic()) {
    return Call(*expr.type, Arithmetic(node.op, type.kind, node.right->type->kind), {left, right});
  }
  if (type.kind == Kind::kFingerprint) return Call(type, AddFingerprints(), {left, right});
  if (node.op == BinaryOp::kDivide || node.op == BinaryOp::kRemainder) {
    return {Divide(node, left, right), true};
  }
  return {Compute(ArithmeticOp(node.op, type.kind == Kind::kFloat), left, right), true};
}

ir::Reg FunctionLowerer::Length(Reg value, const Type& type) {
  if (type.kind == Kind::kMap) return Call(*BasicType(Kind::kInt), MapSize(), {value}).reg;
  return Compute(type.kind == Kind::kString ? Op::kCharacters : Op::kSize, value);
}

ir::Reg FunctionLowerer::Compare(BinaryOp op, const Type& type, Reg left, Reg right) {
  if (type.kind == Kind::kNumber)
    return Call(*BasicType(Kind::kBool), CompareNumbers(op), {left, right}).reg;
  if (op == BinaryOp::kEqual || op == BinaryOp::kNotEqual) {
    const bool is_equal = op == BinaryOp::kEqual;
    if (type.kind == Kind::kFloat) {
      return Compute(is_equal ? Op::kEqualFloat : Op::kNotEqualFloat, left, right);
    }
    if (type.is_scalar()) return Compute(is_equal ? Op::kEqual : Op::kNotEqual, left, right);
    const Reg equal = Call(*BasicType(Kind::kBool), AreEqual(type), {left, right}).reg;
    return is_equal ? equal : Compute(Op::kXor, equal, Word(1));
  }
  if (!type.is_scalar()) {
    const Type& int_type = *BasicType(Kind::kInt);
    const Reg order = Call(int_type, CompareText(type), {left, right}).reg;
    return Compare(op, int_type, order, Word(0));
  }
  if (op == BinaryOp::kGreater || op == BinaryOp::kGreaterEqual) std::swap(left, right);
  const bool or_equal = op == BinaryOp::kLessEqual || op == BinaryOp::kGreaterEqual;
  return Compute(LessOp(type.kind, or_equal), left, right);
}

ir::Reg FunctionLowerer::Divide(const tree::Binary& node, Reg left, Reg right) {
  const Kind kind = node.left->type->kind;
  const bool is_quotient = node.op == BinaryOp::kDivide;
  const auto* literal = std::get_if<tree::Literal>(&node.right->node);
  const auto may_be = [&](uint64_t bits) { return !literal || literal->value.bits == bits; };

  if (kind == Kind::kFloat) {
    if (may_be(0) || may_be(Value::Float(-0.0).word)) {
      const Reg is_zero = Compute(Op::kEqualFloat, right, Word(0, ir::RegClass::kFloat));
      builder_.Branch(Op::kJumpIf, is_zero, UndefinedBecause(BlameDivision, {}));
    }
    return Compute(Op::kDivideFloat, left, right);
  }
  if (may_be(0)) builder_.Branch(Op::kJumpUnless, right, UndefinedBecause(BlameDivision, {}));
  if (kind != Kind::kInt) {
    return Compute(is_quotient ? Op::kDivideUnsigned : Op::kRemainderUnsigned, left, right);
  }
  const Op op = is_quotient ? Op::kDivide : Op::kRemainder;
  if (!may_be(UINT64_MAX)) return Compute(op, left, right);

  // The least int divided by -1 must wrap, where the processor would trap.
  const Label by_minus_one = builder_.NewLabel();
  const Label done = builder_.NewLabel();
  builder_.Branch(Op::kJumpUnless, Compute(Op::kAdd, right, Word(1)), by_minus_one);
  const Reg result = Compute(op, left, right);
  builder_.Bind(done);
  OnColdPath(by_minus_one, [&] {
    Move(result, is_quotient ? Compute(Op::kSubtract, Word(0), left) : Word(0));
    builder_.Jump(done);
  });
  return result;
}

// The value of an expression that is best lowered as jumps.
FunctionLowerer::Operand FunctionLowerer::LowerCondition(const Expr& expr) {
  const Reg result = Word(0);
  const Label done = builder_.NewLabel();
  JumpWhen(false, expr, done);
  builder_.Emit({.op = Op::kWord, .dst = result, .immediate = 1});
  builder_.Bind(done);
  return {result, true};
}

// Goes to `target` if the condition has the value `truth`, and otherwise on. Leaves no temporaries.
void FunctionLowerer::JumpWhen(bool truth, const Expr& condition, Label target) {
  const auto* unary = std::get_if<tree::Unary>(&condition.node);
  if (unary != nullptr && unary->op == tree::UnaryOp::kNot) {
    return JumpWhen(!truth, *unary->operand, target);
  }

  const auto* unwrap = std::get_if<tree::Unwrap>(&condition.node);
  if (unwrap != nullptr && unwrap->if_absent == tree::Unwrap::IfAbsent::kZero)
    return JumpOnTruth(*unwrap->operand, true, truth, target);

  const Label past = builder_.NewLabel();
  const auto* binary = std::get_if<tree::Binary>(&condition.node);
  if (binary != nullptr && IsShortCircuit(binary->op)) {
    const bool decisive = binary->op == BinaryOp::kOrElse;
    JumpWhen(decisive, *binary->left, decisive == truth ? target : past);
    JumpWhen(truth, *binary->right, target);
  } else if (const auto* defined = std::get_if<tree::Defined>(&condition.node)) {
    TryQuietly(truth ? past : target, [&] { Lower(*defined->operand); });
    if (truth) builder_.Jump(target);
  } else if (const auto* present = std::get_if<tree::Present>(&condition.node)) {
    const Exit absent = {truth ? past : target, temporaries_.mark()};
    LowerIfPresent(*present->operand, absent);
    temporaries_.PopTo(absent.mark);
    if (truth) builder_.Jump(target);
  } else if (const auto* literal = std::get_if<tree::Literal>(&condition.node)) {
    if ((literal->value.bits != 0) == truth) builder_.Jump(target);
  } else if (const auto* fallback = std::get_if<tree::Fallback>(&condition.node)) {
    const Label otherwise = builder_.NewLabel();
    TryQuietly(otherwise, [&] { JumpWhen(truth, *fallback->value, target); });
    builder_.Jump(past);
    builder_.Bind(otherwise);
    JumpWhen(truth, *fallback->fallback, target);
  } else {
    const Temporaries::Mark mark = temporaries_.mark();
    const Reg value = Lower(condition).reg;
    temporaries_.PopTo(mark);
    builder_.Branch(truth ? Op::kJumpIf : Op::kJumpUnless, value, target);
  }
  builder_.Bind(past);
}

}  // namespace szl::lower
