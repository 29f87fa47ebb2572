#include "kernels/bitcode/kernel.h"
#include "runtime/number.h"
#include "simd/short_numbers.h"

namespace szl::kernels {

SZL_KERNEL(ParseDigits) {
  const std::string_view text = args[0].text();
  uint64_t number = 0;
  if (!context.block.Holds(text.data()) || !simd::ReadShortDigits(text, number)) return kGiveUp;
  // Not &&: a column of small numbers has many zeros, at random.
  if (self.zero_means_octal && (int{text[0] == '0'} & int{text.size() > 1}) != 0) return kGiveUp;
  result.word = number;
  return kDone;
}

SZL_KERNEL(ParseDecimal) {
  const std::string_view text = args[0].text();
  uint64_t bits = 0;
  if (!context.block.Holds(text.data()) || !simd::ReadShortDecimal(text, bits)) return kGiveUp;
  result = Value::Uint(bits);
  return kDone;
}

SZL_KERNEL(ParseShortNumber) {
  const std::string_view text = args[0].text();
  if (!context.block.Holds(text.data())) return kGiveUp;
  uint64_t word = 0;
  if (simd::ReadShortInt(text, word)) {
    result = Number::Int(static_cast<int64_t>(word)).value();
    return kDone;
  }
  if (!simd::ReadShortDecimal(text, word)) return kGiveUp;
  result = Number::Float(std::bit_cast<double>(word)).value();
  return kDone;
}

// Whether the number is a float, or a whole one that a float holds exactly. If so, `value` is set.
[[gnu::always_inline]] inline bool IsExactFloat(Number number, double& value) {
  constexpr uint64_t kLimit = uint64_t{1} << 53;
  value = number.is_whole() ? static_cast<double>(number.as_int()) : number.as_float();
  return !number.is_whole() || (number.is_int() && number.value().word + kLimit <= 2 * kLimit);
}

SZL_KERNEL(MakeNumber) {
  result =
      (self.from_float ? Number::Float(args[0].as_float()) : Number::Int(args[0].as_int())).value();
  return kDone;
}

SZL_KERNEL(NarrowNumber) {
  const Number number(args[0]);
  if (!self.to_float) {
    result = Value::Int(number.as_int());
    return number.is_int() ? kDone : kGiveUp;
  }
  double value = 0;
  if (!IsExactFloat(number, value)) return kGiveUp;
  result = Value::Float(value);
  return kDone;
}

SZL_KERNEL(OperateOnNumbers) {
  const Number a(args[0]);
  const Number b(args[1]);
  const Operation operation = self.operation;
  if (operation != Operation::kDivide && a.is_int() && b.is_int()) {
    int64_t whole = 0;
    if (!OperateOnInts(operation, a.as_int(), b.as_int(), whole)) return kGiveUp;
    result = Number::Int(whole).value();
    return kDone;
  }

  double x = 0;
  double y = 0;
  if (operation == Operation::kRemainder || !IsExactFloat(a, x) || !IsExactFloat(b, y))
    return kGiveUp;
  if (operation == Operation::kDivide) {
    result = Value::Float(x / y);
    return y == 0 ? kGiveUp : kDone;
  }
  const double value = operation == Operation::kAdd        ? x + y
                       : operation == Operation::kSubtract ? x - y
                                                           : x * y;
  result = Number::Float(value).value();
  return kDone;
}

SZL_KERNEL(CompareNumbers) {
  const auto decide = [&](auto x, auto y) {
    result = Value::Bool(x < y    ? self.if_less
                         : x == y ? self.if_equal
                         : x > y  ? self.if_greater
                                  : self.if_unordered);
    return kDone;
  };
  const Number a(args[0]);
  const Number b(args[1]);
  if (a.is_int() && b.is_int()) return decide(a.as_int(), b.as_int());
  double x = 0;
  double y = 0;
  return IsExactFloat(a, x) && IsExactFloat(b, y) ? decide(x, y) : kGiveUp;
}

SZL_KERNEL(BucketNumber) {
  const Number number(args[0]);
  const Number step(args[1]);
  double value = 0;
  if (!step.is_int() || step.as_int() <= 0 || !IsExactFloat(number, value)) return kGiveUp;
  if (!(value >= 0 && value < 0x1p53)) return kGiveUp;
  const uint64_t whole = number.is_whole() ? args[0].word : static_cast<int64_t>(value);
  result = Number::Uint(whole - whole % args[1].word).value();
  return kDone;
}

}  // namespace szl::kernels
