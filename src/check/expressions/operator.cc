// Unary and binary operators. They convert an operand only to a number or to verbatim.
#include <algorithm>
#include <array>

#include "base/warnings.h"
#include "check/constructs.h"
#include "check/expressions/fold.h"
#include "check/remedy.h"
#include "types/kind_set.h"

namespace szl::check {
namespace {

using tree::BinaryOp;

constexpr KindSet kBools = Kinds(Kind::kBool);
constexpr KindSet kIntegers = Kinds(Kind::kInt, Kind::kUint);
constexpr KindSet kNumbers = kIntegers | Kinds(Kind::kFloat, Kind::kNumber);
constexpr KindSet kAmounts = kNumbers | Kinds(Kind::kTime, Kind::kDuration);
constexpr KindSet kTexts = Kinds(Kind::kString, Kind::kBytes);
constexpr KindSet kOrdered = kAmounts | kTexts | Kinds(Kind::kVerbatim);
constexpr KindSet kAddable = kAmounts | kTexts | Kinds(Kind::kFingerprint, Kind::kArray);
constexpr KindSet kValues =
    kAddable | kOrdered | kBools | Kinds(Kind::kMap, Kind::kTuple, Kind::kFunction);

struct Operator {
  TokenKind token;
  BinaryOp op;
  KindSet operands;
  bool compares = false;
};

constexpr auto kOperators = std::to_array<Operator>({
    {TokenKind::kPlus, BinaryOp::kAdd, kAddable},
    {TokenKind::kMinus, BinaryOp::kSubtract, kAmounts},
    {TokenKind::kStar, BinaryOp::kMultiply, kNumbers},
    {TokenKind::kSlash, BinaryOp::kDivide, kNumbers | Kinds(Kind::kDuration)},
    {TokenKind::kPercent, BinaryOp::kRemainder, kIntegers | Kinds(Kind::kNumber, Kind::kDuration)},
    {TokenKind::kShiftLeft, BinaryOp::kShiftLeft, kIntegers},
    {TokenKind::kShiftRight, BinaryOp::kShiftRight, kIntegers},
    {TokenKind::kAmpersand, BinaryOp::kBitAnd, kIntegers},
    {TokenKind::kBar, BinaryOp::kBitOr, kIntegers},
    {TokenKind::kCaret, BinaryOp::kBitXor, kIntegers},
    {TokenKind::kAnd, BinaryOp::kBitAnd, kBools},
    {TokenKind::kOr, BinaryOp::kBitOr, kBools},
    {TokenKind::kAndAnd, BinaryOp::kAndThen, kBools},
    {TokenKind::kOrOr, BinaryOp::kOrElse, kBools},
    {TokenKind::kEqual, BinaryOp::kEqual, kValues, true},
    {TokenKind::kNotEqual, BinaryOp::kNotEqual, kValues, true},
    {TokenKind::kLess, BinaryOp::kLess, kOrdered, true},
    {TokenKind::kLessEqual, BinaryOp::kLessEqual, kOrdered, true},
    {TokenKind::kGreater, BinaryOp::kGreater, kOrdered, true},
    {TokenKind::kGreaterEqual, BinaryOp::kGreaterEqual, kOrdered, true},
});

// The operations whose operands differ in type. A number may be of any numeric type.
struct MixedOperation {
  Kind left;
  BinaryOp op;
  Kind right;
  Kind result;
};

constexpr auto kMixedOperations = std::to_array<MixedOperation>({
    {Kind::kTime, BinaryOp::kAdd, Kind::kDuration, Kind::kTime},
    {Kind::kDuration, BinaryOp::kAdd, Kind::kTime, Kind::kTime},
    {Kind::kTime, BinaryOp::kSubtract, Kind::kDuration, Kind::kTime},
    {Kind::kDuration, BinaryOp::kMultiply, Kind::kNumber, Kind::kDuration},
    {Kind::kNumber, BinaryOp::kMultiply, Kind::kDuration, Kind::kDuration},
    {Kind::kDuration, BinaryOp::kDivide, Kind::kNumber, Kind::kDuration},
});

bool Accepts(CheckContext& context, TokenKind token, KindSet kinds, const tree::Expr* operand,
             Span span, std::string_view remedy = "") {
  if (Includes(kinds, operand->type->plain().kind)) return true;
  if (!IsError(operand)) {
    context.Error(span, "`{}` does not apply, since {}{}", SpellingOf(token),
                  Describe(context, operand), remedy);
  }
  return false;
}

const tree::Expr* MakeBinary(CheckContext& context, BinaryOp op, const Type* result,
                             const tree::Expr* left, const tree::Expr* right, Span span) {
  const Constant* a = ConstantOf(left);
  const Constant* b = ConstantOf(right);
  const Kind kind = left->type->kind;
  if (a != nullptr && b != nullptr && right->type->kind == kind) {
    if (auto folded = FoldBinary(op, kind, *a, *b)) {
      return context.build.Literal(span, result, *std::move(folded));
    }
  }
  const bool divides = op == BinaryOp::kDivide || op == BinaryOp::kRemainder;
  if (divides && kind != Kind::kFloat && b != nullptr && b->bits == 0) {
    context.diagnostics.Warning(span, warning::kDivisionByZero());
  }
  return Lifted(context, context.build.Expr(span, result, tree::Binary{op, left, right}),
                {left, right});
}

// Null unless it is one of kMixedOperations.
const tree::Expr* CombineMixed(CheckContext& context, BinaryOp op, const tree::Expr* left,
                               const tree::Expr* right, Span span) {
  const auto fits = [](const tree::Expr* operand, Kind kind) {
    return Includes(kind == Kind::kNumber ? kNumbers : Kinds(kind), operand->type->plain().kind);
  };
  for (const MixedOperation& mixed : kMixedOperations) {
    if (mixed.op != op || !fits(left, mixed.left) || !fits(right, mixed.right)) continue;
    return MakeBinary(context, op, BasicType(mixed.result),
                      CoerceOperand(context, left, BasicType(mixed.left)),
                      CoerceOperand(context, right, BasicType(mixed.right)), span);
  }
  return nullptr;
}

// `absent && false` is false, so these operators are not simply lifted.
const tree::Expr* CombineOptionalBools(CheckContext& context, const Token& token, BinaryOp op,
                                       const tree::Expr* left, const tree::Expr* right, Span span) {
  if (op != BinaryOp::kAndThen && op != BinaryOp::kOrElse) {
    return context.Error(token.span, "`{}` takes no optional operand; write `{}`", token.text,
                         op == BinaryOp::kBitAnd ? "&&" : "||");
  }
  const Type* type = context.types().OptionalOf(BoolType());
  const std::string role = fmt::format("an operand of `{}`", token.text);
  return context.build.Expr(
      span, type,
      tree::Binary{op, Require(context, left, type, role), Require(context, right, type, role)});
}

// That of the left operand, unless the right one's is wider.
const Type* OperandType(CheckContext& context, const tree::Expr* left, const tree::Expr* right) {
  const Type* other = &right->type->plain();
  const bool is_wide = other->kind == Kind::kNumber || other->kind == Kind::kVerbatim;
  return is_wide && Coerce(context, left, other) != nullptr ? other : &left->type->plain();
}

const Type* ResultType(const Operator& entry, const Type* operands) {
  if (entry.compares) return BoolType();
  const bool is_quotient = entry.op == BinaryOp::kDivide && !operands->is_basic();
  return is_quotient ? BasicType(Kind::kFloat) : operands;
}

// In a concatenation, a composite takes the type of the other side, or else of its own items.
const tree::Expr* TypeAddend(CheckContext& context, const tree::Expr* addend,
                             const tree::Expr* other) {
  if (!IsUntyped(addend)) return addend;
  const tree::Expr* typed = IsUntyped(other) ? nullptr : Coerce(context, addend, other->type);
  if (typed == nullptr) typed = InferType(context, addend, false);
  return typed == nullptr ? addend : typed;
}

}  // namespace

const tree::Expr* Combine(CheckContext& context, const Token& token, const tree::Expr* left,
                          const tree::Expr* right, Span span) {
  const Operator& entry = *std::ranges::find(kOperators, token.kind, &Operator::token);
  if (IsError(left) || IsError(right)) return context.build.Error(span);
  if (entry.op == BinaryOp::kAdd) {
    left = TypeAddend(context, left, right);
    right = TypeAddend(context, right, left);
    left = TypeAddend(context, left, right);
  }
  if (entry.operands == kBools && (left->type->is_optional() || right->type->is_optional()))
    return CombineOptionalBools(context, token, entry.op, left, right, span);
  if (const tree::Expr* mixed = CombineMixed(context, entry.op, left, right, span)) return mixed;

  const std::string remedy = OperandRemedy(context, left, right);
  const Type* type = OperandType(context, left, right);
  const tree::Expr* model = type == &left->type->plain() ? left : right;
  if (!Accepts(context, token.kind, entry.operands, model, token.span, remedy)) {
    return context.build.Error(span);
  }
  const tree::Expr* same = IsUntyped(right) ? nullptr : CoerceOperand(context, right, type);
  if (same == nullptr) {
    return context.Error(token.span, "`{}` needs the same type on both sides, but {} and {}{}",
                         token.text, Describe(context, left), Describe(context, right), remedy);
  }
  if (token.kind == TokenKind::kAnd || token.kind == TokenKind::kOr) {
    context.diagnostics.Warning(
        token.span,
        warning::kNoShortCircuit(token.text, token.kind == TokenKind::kAnd ? "&&" : "||"));
  }
  return MakeBinary(context, entry.op, ResultType(entry, type), CoerceOperand(context, left, type),
                    same, span);
}

const tree::Expr* CheckUnary(CheckContext& context, const ast::Unary& unary, Span span) {
  const tree::Expr* operand = CheckExpr(context, *unary.operand);
  const Type* type = &operand->type->plain();
  const auto apply = [&](KindSet kinds, tree::UnaryOp op, BinaryOp equivalent, uint64_t left) {
    if (!Accepts(context, unary.op, kinds, operand, span)) return context.build.Error(span);
    const tree::Expr* plain = LiftOperand(context, operand);
    if (ConstantOf(operand) == nullptr && Includes(kIntegers | kBools, type->kind))
      return Lifted(context, context.build.Expr(span, type, tree::Unary{op, plain}), {plain});
    // The language's `-x` is `0 - x`, which is never a negative zero, and checks for overflow
    // where subtraction does.
    const tree::Expr* constant =
        context.build.Literal(span, type->kind == Kind::kNumber ? IntType() : type, {left});
    return MakeBinary(context, equivalent, type, Coerce(context, constant, type), plain, span);
  };
  switch (unary.op) {
    case TokenKind::kPlus:
      return operand;
    case TokenKind::kMinus:
      return apply(Kinds(Kind::kInt, Kind::kFloat, Kind::kNumber, Kind::kDuration),
                   tree::UnaryOp::kNegate, BinaryOp::kSubtract, 0);
    case TokenKind::kTilde:
      return apply(kIntegers, tree::UnaryOp::kComplement, BinaryOp::kBitXor, ~uint64_t{0});
    default:
      return apply(kBools, tree::UnaryOp::kNot, BinaryOp::kEqual, 0);
  }
}

const tree::Expr* CheckBinary(CheckContext& context, const ast::Binary& binary, Span span) {
  if (const tree::Expr* fits = CheckPatternComparison(context, binary, span)) return fits;
  const tree::Expr* left = CheckExpr(context, *binary.left);
  return Combine(context, binary.op, left, CheckExpr(context, *binary.right), span);
}

}  // namespace szl::check
