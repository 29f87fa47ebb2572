#include <bit>
#include <cmath>

#include "codec/duration.h"
#include "codec/natural_order.h"
#include "intrinsics/groups.h"
#include "runtime/number.h"

namespace szl {
namespace {

constexpr std::string_view kUnary = "(x: float): float";
constexpr std::string_view kPredicate = "(x: float): bool";
constexpr std::string_view kOrderedPairs =
    "(a: int, b: int): int\n(a: float, b: float): float\n(a: time, b: time): time\n"
    "(a: string, b: string): string\n(a: number, b: number): number\n"
    "(a: duration, b: duration): duration\n(a: verbatim, b: verbatim): verbatim";

template <double (*kFunction)(double)>
Routine Unary(const CallSite& /*site*/) {
  return MakeRoutine([](Context&, const Value* args, Value& result) {
    result = Value::Float(kFunction(args[0].as_float()));
  });
}

template <double (*kFunction)(double, double)>
Routine Binary(const CallSite& /*site*/) {
  return MakeRoutine([](Context&, const Value* args, Value& result) {
    result = Value::Float(kFunction(args[0].as_float(), args[1].as_float()));
  });
}

// Whether the argument is of one of the classes that fpclassify tells apart.
template <int... kClasses>
Routine IsOfClass(const CallSite& /*site*/) {
  return MakeRoutine([](Context&, const Value* args, Value& result) {
    result = Value::Bool(((std::fpclassify(args[0].as_float()) == kClasses) || ...));
  });
}

bool AbsOfNumber(Context& context, const Value* args, Value& result) {
  const Number x(args[0]);
  const std::optional<Number> magnitude = std::is_lt(x <=> Number()) ? Subtract({}, x) : x;
  if (!magnitude) return context.Undefined(kNumberTooLarge);
  result = magnitude->value();
  return true;
}

bool AbsOfDuration(Context& context, const Value* args, Value& result) {
  if (args[0].as_int() == INT64_MIN) return context.Undefined(kDurationTooLong);
  result = Value::Int(std::abs(args[0].as_int()));
  return true;
}

Routine BindAbs(const CallSite& site) {
  if (site.result->kind == Kind::kNumber) return Always<AbsOfNumber>(site);
  if (site.result->kind == Kind::kDuration) return Always<AbsOfDuration>(site);
  if (site.result->kind == Kind::kFloat) {
    return MakeRoutine([](Context&, const Value* args, Value& result) {
      const double x = args[0].as_float();
      result = Value::Float(x < 0 ? -x : x);
    });
  }
  return MakeRoutine([](Context&, const Value* args, Value& result) {
    result = Value::Uint(args[0].as_int() < 0 ? 0 - args[0].word : args[0].word);
  });
}

template <bool kGreater, class Scalar>
Routine ChooseNumber() {
  return MakeRoutine([](Context&, const Value* args, Value& result) {
    const bool less = std::bit_cast<Scalar>(args[0].word) < std::bit_cast<Scalar>(args[1].word);
    result = Value{args[less == kGreater ? 1 : 0].word};
  });
}

template <bool kGreater>
Routine BindChoice(const CallSite& site) {
  switch (site.result->kind) {
    case Kind::kInt:
    case Kind::kDuration:
      return ChooseNumber<kGreater, int64_t>();
    case Kind::kFloat:
      return ChooseNumber<kGreater, double>();
    case Kind::kTime:
      return ChooseNumber<kGreater, uint64_t>();
    default:
      return MakeRoutine([type = site.result](Context&, const Value* args, Value& result) {
        result = Retain(args[(CompareValues(*type, args[0], args[1]) < 0) == kGreater ? 1 : 0]);
      });
  }
}

void HighBit(Context& /*context*/, const Value* args, Value& result) {
  result = Value::Int(std::bit_width(args[0].word));
}

}  // namespace

std::vector<Intrinsic> MathIntrinsics() {
  constexpr Effect kPure = Effect::kPure;
  return {
      {"abs", "(x: int): int\n(x: float): float\n(x: number): number\n(x: duration): duration",
       "The magnitude of x.", kPure, BindAbs},
      {"min", kOrderedPairs, "The lesser of a and b.", kPure, BindChoice<false>},
      {"max", kOrderedPairs, "The greater of a and b.", kPure, BindChoice<true>},
      {"highbit", "(n: int): int",
       "The number of bits needed to write n: 0 for 0, 4 for 15, and 64 if n is negative.", kPure,
       Always<HighBit>},

      {"ln", kUnary, "The logarithm to base e.", kPure, Unary<::log>},
      {"log10", kUnary, "The logarithm to base 10.", kPure, Unary<::log10>},
      {"exp", kUnary, "e raised to the power x.", kPure, Unary<::exp>},
      {"sqrt", kUnary, "The square root.", kPure, Unary<::sqrt>},
      {"pow", "(x: float, y: float): float", "x raised to the power y.", kPure, Binary<::pow>},

      {"sin", kUnary, "The sine of x radians.", kPure, Unary<::sin>},
      {"cos", kUnary, "The cosine of x radians.", kPure, Unary<::cos>},
      {"tan", kUnary, "The tangent of x radians.", kPure, Unary<::tan>},
      {"asin", kUnary, "The angle in radians whose sine is x.", kPure, Unary<::asin>},
      {"acos", kUnary, "The angle in radians whose cosine is x.", kPure, Unary<::acos>},
      {"atan", kUnary, "The angle in radians whose tangent is x.", kPure, Unary<::atan>},
      {"atan2", "(y: float, x: float): float",
       "The angle of the point (x, y), in radians from -PI to PI.", kPure, Binary<::atan2>},
      {"sinh", kUnary, "The hyperbolic sine.", kPure, Unary<::sinh>},
      {"cosh", kUnary, "The hyperbolic cosine.", kPure, Unary<::cosh>},
      {"tanh", kUnary, "The hyperbolic tangent.", kPure, Unary<::tanh>},
      {"asinh", kUnary, "The inverse of sinh.", kPure, Unary<::asinh>},
      {"acosh", kUnary, "The inverse of cosh.", kPure, Unary<::acosh>},
      {"atanh", kUnary, "The inverse of tanh.", kPure, Unary<::atanh>},

      {"fabs", kUnary, "The magnitude of x.", kPure, Unary<::fabs>},
      {"ceil", kUnary, "The least whole number that is not below x.", kPure, Unary<::ceil>},
      {"floor", kUnary, "The greatest whole number that is not above x.", kPure, Unary<::floor>},
      {"trunc", kUnary, "x without its fraction.", kPure, Unary<::trunc>},

      {"isnan", kPredicate, "Whether x is NaN.", kPure, IsOfClass<FP_NAN>},
      {"isinf", kPredicate, "Whether x is infinite, with either sign.", kPure,
       IsOfClass<FP_INFINITE>},
      {"isfinite", kPredicate, "Whether x is neither infinite nor NaN.", kPure,
       IsOfClass<FP_NORMAL, FP_SUBNORMAL, FP_ZERO>},
      {"isnormal", kPredicate, "Whether x is finite, and neither zero nor subnormal.", kPure,
       IsOfClass<FP_NORMAL>},
  };
}

}  // namespace szl
