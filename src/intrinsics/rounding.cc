// round() and bucket(). A float is taken for the decimal that it prints as, so that 0.3 is in the
// bucket that starts at 0.3, and 2.675 is half way to 2.68, though both floats are slightly less.
#include <cmath>
#include <optional>

#include "codec/duration.h"
#include "intrinsics/groups.h"
#include "intrinsics/time.h"
#include "kernels/fast_paths.h"
#include "runtime/number.h"

namespace szl {
namespace {

// Up to this, a float holds every whole number and every half.
constexpr double kExactHalves = 0x1p52;
// The greatest power of ten that a float holds exactly.
constexpr int kExactPowers = 22;

constexpr const char* kStepIsNotPositive = "the step must be above zero";

double RoundFloat(double x, int64_t places) {
  const double power = std::pow(10.0, std::abs(static_cast<double>(places)));
  if (!std::isfinite(power)) return places > 0 || !std::isfinite(x) ? x : 0;
  // One correctly rounded operation gives the float that the decimal would be read as.
  const auto unscaled = [&](double units) { return places < 0 ? units * power : units / power; };
  const double units = std::floor(places < 0 ? std::abs(x) / power : std::abs(x) * power);
  if (std::isnan(units) || units >= kExactHalves || unscaled(units) == std::abs(x)) return x;
  const double rounded = unscaled(std::abs(x) >= unscaled(units + 0.5) ? units + 1 : units);
  return x < 0 ? 0 - rounded : rounded;
}

std::optional<Number> RoundWhole(Int128 whole, int64_t places) {
  Int128 unit = 1;
  for (; places < 0; ++places) {
    if (__builtin_mul_overflow(unit, 10, &unit)) return Number();
  }
  const Int128 half = whole < 0 ? -(unit / 2) : unit / 2;
  return Number::Whole((whole + half) / unit * unit);
}

Routine BindRound(const CallSite& site) {
  const bool has_places = site.arguments.size() > 1;
  if (site.result->kind == Kind::kFloat) {
    return MakeRoutine([has_places](Context&, const Value* args, Value& result) {
      const double x = args[0].as_float();
      result = Value::Float(has_places ? RoundFloat(x, args[1].as_int()) : std::round(x));
    });
  }
  return MakeRoutine([has_places](Context& context, const Value* args, Value& result) {
    const Number x(args[0]);
    const int64_t places = has_places ? args[1].as_int() : 0;
    const std::optional<Number> rounded = x.is_whole()
                                              ? RoundWhole(x.as_whole(), places)
                                              : Number::Float(RoundFloat(x.as_float(), places));
    if (!rounded) return context.Undefined(kNumberTooLarge);
    result = rounded->value();
    return true;
  });
}

Int128 BucketOfWhole(Int128 x, Int128 step) {
  const Int128 excess = x % step;
  return x - (excess < 0 ? excess + step : excess);
}

double BucketOfFloat(double x, double step) {
  // The step is `digits / scale`, as 0.25 is 25 / 100.
  double scale = 1;
  for (int i = 0; i < kExactPowers && std::round(step * scale) / scale != step; ++i) scale *= 10;
  const double digits =
      std::round(step * scale) / scale == step ? std::round(step * scale) : step * scale;
  const auto edge = [&](double n) { return n * digits / scale; };

  const double n = std::floor(x / step);
  if (std::isnan(n) || std::abs(n) >= kExactHalves) return x;
  return edge(n + 1) <= x ? edge(n + 1) : edge(n) <= x ? edge(n) : edge(n - 1);
}

bool BucketOfNumber(Context& context, const Value* args, Value& result) {
  const Number x(args[0]);
  const Number step(args[1]);
  if (!std::is_gt(step <=> Number()) || std::isinf(step.ToFloat()))
    return context.Undefined(kStepIsNotPositive);
  const std::optional<Number> start =
      x.is_whole() && step.is_whole() ? Number::Whole(BucketOfWhole(x.as_whole(), step.as_whole()))
                                      : Number::Float(BucketOfFloat(x.ToFloat(), step.ToFloat()));
  if (!start) return context.Undefined(kNumberTooLarge);
  result = start->value();
  return true;
}

bool BucketOfDuration(Context& context, const Value* args, Value& result) {
  if (args[1].as_int() <= 0) return context.Undefined(kStepIsNotPositive);
  const Int128 start = BucketOfWhole(args[0].as_int(), args[1].as_int());
  if (start < INT64_MIN) return context.Undefined(kDurationTooLong);
  result = Value::Int(static_cast<int64_t>(start));
  return true;
}

Routine BindBucket(const CallSite& site) {
  if (site.result->kind == Kind::kTime) return BindTimeBucket(site);
  if (site.result->kind == Kind::kDuration) return Always<BucketOfDuration>(site);
  return kernels::WithKernel(Always<BucketOfNumber>(site), kernels::BucketNumber{});
}

Status ValidateBucket(const CallSite& site) {
  const std::optional<Constant>& step = site.arguments[1].constant;
  return step && static_cast<int64_t>(step->bits) <= 0 ? Error("{}", kStepIsNotPositive) : Status();
}

}  // namespace

std::vector<Intrinsic> RoundingIntrinsics() {
  return {
      {"round", "(x: float, places?: int): float\n(x: number, places?: int): number",
       "The nearest whole number, or the nearest with so many decimal places, which may be "
       "negative. A half goes away from zero.",
       Effect::kPure, BindRound},
      {"bucket",
       "(x: number, step: number): number\n(t: time, step: duration, zone?: string): time\n"
       "(d: duration, step: duration): duration",
       "The value rounded down to a multiple of the step, which must be above zero. A time is "
       "rounded on the zone's clocks, and a step of whole weeks starts on a Monday.",
       Effect::kPure, BindBucket, ValidateBucket},
  };
}

}  // namespace szl
