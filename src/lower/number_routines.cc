#include "lower/number_routines.h"

#include <cmath>
#include <optional>

#include "base/assert.h"
#include "codec/duration.h"
#include "kernels/fast_paths.h"
#include "runtime/number.h"

namespace szl::lower {
namespace {

using tree::BinaryOp;

constexpr const char* kByZero = "division by zero";

kernels::Operation OperationOf(BinaryOp op) {
  // clang-format off
  switch (op) {
    case BinaryOp::kAdd: return kernels::Operation::kAdd;
    case BinaryOp::kSubtract: return kernels::Operation::kSubtract;
    case BinaryOp::kMultiply: return kernels::Operation::kMultiply;
    case BinaryOp::kDivide: return kernels::Operation::kDivide;
    case BinaryOp::kRemainder: return kernels::Operation::kRemainder;
    default: SZL_UNREACHABLE();
  }
  // clang-format on
}

template <std::optional<Number> (*kOperate)(Number, Number)>
Routine OnNumbers(const char* cause = kNumberTooLarge) {
  return MakeRoutine([cause](Context& context, const Value* args, Value& result) {
    const std::optional<Number> number = kOperate(Number(args[0]), Number(args[1]));
    if (!number) return context.Undefined(cause);
    result = number->value();
    return true;
  });
}

bool GiveQuotient(Context& context, Number dividend, Number divisor, Value& result) {
  const std::optional<double> quotient = Divide(dividend, divisor);
  if (!quotient) return context.Undefined(kByZero);
  result = Value::Float(*quotient);
  return true;
}

Routine NumberArithmetic(BinaryOp op) {
  if (op == BinaryOp::kAdd) return OnNumbers<Add>();
  if (op == BinaryOp::kSubtract) return OnNumbers<Subtract>();
  if (op == BinaryOp::kMultiply) return OnNumbers<Multiply>();
  if (op == BinaryOp::kRemainder) return OnNumbers<Remainder>(kByZero);
  return MakeRoutine([](Context& context, const Value* args, Value& result) {
    return GiveQuotient(context, Number(args[0]), Number(args[1]), result);
  });
}

bool GiveDuration(Context& context, std::optional<Int128> nanos, Value& result) {
  if (!nanos || *nanos < INT64_MIN || *nanos > INT64_MAX)
    return context.Undefined(kDurationTooLong);
  result = Value::Int(static_cast<int64_t>(*nanos));
  return true;
}

std::optional<Int128> Nearest(double nanos) { return Number::Float(std::round(nanos)).Truncate(); }

Routine DurationArithmetic(BinaryOp op) {
  Routine routine = MakeRoutine([op](Context& context, const Value* args, Value& result) {
    const int64_t a = args[0].as_int();
    const int64_t b = args[1].as_int();
    if (op == BinaryOp::kAdd) return GiveDuration(context, Int128{a} + b, result);
    if (op == BinaryOp::kSubtract) return GiveDuration(context, Int128{a} - b, result);
    if (op == BinaryOp::kDivide)
      return GiveQuotient(context, Number::Int(a), Number::Int(b), result);
    return b == 0 ? context.Undefined(kByZero) : GiveDuration(context, Int128{a} % b, result);
  });
  if (op == BinaryOp::kDivide) return routine;
  return kernels::WithKernel(routine, kernels::OperateOnDurations{OperationOf(op)});
}

// `duration` is the position of that operand. The other is a number.
Routine MultiplyDuration(uint32_t duration) {
  const Routine routine = MakeRoutine([duration](Context& context, const Value* args,
                                                 Value& result) {
    const int64_t nanos = args[duration].as_int();
    const Number factor(args[1 - duration]);
    return GiveDuration(context,
                        factor.is_int() ? Int128{nanos} * factor.as_int()
                                        : Nearest(static_cast<double>(nanos) * factor.ToFloat()),
                        result);
  });
  return kernels::WithKernel(routine, kernels::ScaleDuration{duration});
}

Routine DivideDuration() {
  return MakeRoutine([](Context& context, const Value* args, Value& result) {
    const Int128 nanos = args[0].as_int();
    const Number divisor(args[1]);
    if (divisor == Number()) return context.Undefined(kByZero);
    if (!divisor.is_whole())
      return GiveDuration(context, Nearest(static_cast<double>(nanos) / divisor.as_float()),
                          result);
    const Int128 half = (divisor.as_whole() < 0 ? -divisor.as_whole() : divisor.as_whole()) / 2;
    return GiveDuration(context, (nanos + (nanos < 0 ? -half : half)) / divisor.as_whole(), result);
  });
}

// `time` is the position of that operand. What the duration has below a microsecond is dropped.
Routine MoveTime(uint32_t time, int32_t sign) {
  const Routine routine =
      MakeRoutine([time, sign](Context& context, const Value* args, Value& result) {
        const int64_t micros = sign * (args[1 - time].as_int() / kNanosPerMicrosecond);
        uint64_t moved = 0;
        if (__builtin_add_overflow(args[time].word, micros, &moved))
          return context.Undefined("the result is not between 1970 and 9999");
        result = Value::Uint(moved);
        return true;
      });
  return kernels::WithKernel(routine, kernels::MoveTime{time, sign});
}

}  // namespace

ir::NamedRoutine Arithmetic(BinaryOp op, Kind left, Kind right) {
  if (left == Kind::kTime || right == Kind::kTime)
    return {"move_time", MoveTime(left == Kind::kTime ? 0 : 1, op == BinaryOp::kAdd ? 1 : -1)};
  if (left != right) {
    if (op == BinaryOp::kDivide) return {"divide_duration", DivideDuration()};
    return {"multiply_duration", MultiplyDuration(left == Kind::kDuration ? 0 : 1)};
  }
  if (left == Kind::kDuration) return {"duration_arithmetic", DurationArithmetic(op)};
  return {"number_arithmetic",
          kernels::WithKernel(NumberArithmetic(op), kernels::OperateOnNumbers{OperationOf(op)})};
}

ir::NamedRoutine CompareNumbers(BinaryOp op) {
  const kernels::CompareNumbers test = {
      .if_less = op == BinaryOp::kLess || op == BinaryOp::kLessEqual || op == BinaryOp::kNotEqual,
      .if_equal =
          op == BinaryOp::kEqual || op == BinaryOp::kLessEqual || op == BinaryOp::kGreaterEqual,
      .if_greater =
          op == BinaryOp::kGreater || op == BinaryOp::kGreaterEqual || op == BinaryOp::kNotEqual,
      .if_unordered = op == BinaryOp::kNotEqual,
  };
  const Routine routine = MakeRoutine([test](Context&, const Value* args, Value& result) {
    const std::partial_ordering order = Number(args[0]) <=> Number(args[1]);
    result = Value::Bool(std::is_lt(order)   ? test.if_less
                         : std::is_eq(order) ? test.if_equal
                         : std::is_gt(order) ? test.if_greater
                                             : test.if_unordered);
  });
  return {"compare_numbers", kernels::WithKernel(routine, test)};
}

}  // namespace szl::lower
