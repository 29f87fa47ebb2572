#include "check/expressions/fold.h"

#include <bit>
#include <compare>

namespace szl::check {
namespace {

using enum tree::BinaryOp;

double AsFloat(const Constant& value) { return std::bit_cast<double>(value.bits); }
int64_t AsInt(const Constant& value) { return static_cast<int64_t>(value.bits); }

std::partial_ordering Compare(Kind kind, const Constant& left, const Constant& right) {
  if (kind == Kind::kInt) return AsInt(left) <=> AsInt(right);
  if (kind == Kind::kFloat) return AsFloat(left) <=> AsFloat(right);
  return kind >= Kind::kString ? left.text <=> right.text : left.bits <=> right.bits;
}

std::optional<bool> FoldComparison(tree::BinaryOp op, std::partial_ordering order) {
  switch (op) {
    case kEqual:
      return std::is_eq(order);
    case kNotEqual:
      return std::is_neq(order);
    case kLess:
      return std::is_lt(order);
    case kLessEqual:
      return std::is_lteq(order);
    case kGreater:
      return std::is_gt(order);
    case kGreaterEqual:
      return std::is_gteq(order);
    default:
      return std::nullopt;
  }
}

std::optional<uint64_t> FoldFloat(tree::BinaryOp op, double left, double right) {
  if (op == kDivide && right == 0) return std::nullopt;
  if (op == kAdd) return std::bit_cast<uint64_t>(left + right);
  if (op == kSubtract) return std::bit_cast<uint64_t>(left - right);
  return std::bit_cast<uint64_t>(op == kMultiply ? left * right : left / right);
}

std::optional<uint64_t> FoldDivision(tree::BinaryOp op, Kind kind, uint64_t left, uint64_t right) {
  if (right == 0) return std::nullopt;
  if (kind != Kind::kInt) return op == kDivide ? left / right : left % right;
  const auto dividend = static_cast<int64_t>(left);
  const auto divisor = static_cast<int64_t>(right);
  if (divisor == -1) return std::nullopt;  // It can overflow.
  return op == kDivide ? dividend / divisor : dividend % divisor;
}

std::optional<uint64_t> FoldWord(tree::BinaryOp op, Kind kind, uint64_t left, uint64_t right) {
  switch (op) {
    case kAdd:
      return left + right;
    case kSubtract:
      return left - right;
    case kMultiply:
      return left * right;
    case kDivide:
    case kRemainder:
      return FoldDivision(op, kind, left, right);
    case kShiftLeft:
    case kShiftRight:
      if (right >= 64) return std::nullopt;
      return op == kShiftLeft ? left << right : left >> right;
    case kBitAnd:
    case kAndThen:
      return left & right;
    case kBitOr:
    case kOrElse:
      return left | right;
    default:
      return left ^ right;
  }
}

}  // namespace

std::optional<Constant> FoldBinary(tree::BinaryOp op, Kind kind, const Constant& left,
                                   const Constant& right) {
  if (!BasicType(kind)->is_basic()) return std::nullopt;
  if (const auto truth = FoldComparison(op, Compare(kind, left, right))) return Constant{*truth};
  if (kind == Kind::kFingerprint) return std::nullopt;
  if (kind == Kind::kString || kind == Kind::kBytes) {
    if (left.text.size() + right.text.size() > kMaxFoldedSize) return std::nullopt;
    return Constant{.text = left.text + right.text};
  }
  const std::optional<uint64_t> bits = kind == Kind::kFloat
                                           ? FoldFloat(op, AsFloat(left), AsFloat(right))
                                           : FoldWord(op, kind, left.bits, right.bits);
  return bits ? std::optional(Constant{*bits}) : std::nullopt;
}

std::optional<Constant> FoldConversion(Kind from, Kind to, const Constant& value) {
  const auto is_integer = [](Kind kind) {
    return kind == Kind::kInt || kind == Kind::kUint || kind == Kind::kTime;
  };
  if (is_integer(from) && is_integer(to)) return value;
  if (from == Kind::kString && (to == Kind::kBytes || to == Kind::kVerbatim)) return value;
  if (from == Kind::kInt && to == Kind::kFloat) {
    return Constant{std::bit_cast<uint64_t>(static_cast<double>(AsInt(value)))};
  }
  return std::nullopt;
}

}  // namespace szl::check
