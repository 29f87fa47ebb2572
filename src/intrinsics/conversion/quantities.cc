// Numbers and durations, to and from the basic types. A value that does not fit is undefined.
#include "intrinsics/conversion/quantities.h"

#include <optional>
#include <string>

#include "codec/duration.h"
#include "codec/time/unix_time.h"
#include "intrinsics/conversion/basic.h"
#include "kernels/fast_paths.h"

namespace szl {
namespace {

bool BlameNumber(Context& context, const char* cause, Number number) {
  std::string text;
  AppendNumber(number, text);
  return context.Undefined(cause, "", text);
}

}  // namespace

bool TimeOfCount(Context& context, Number count, Value& result) {
  if (count.is_int() && LooksLikeDate(count.as_int())) {
    return BlameNumber(
        context,
        "{note} may be a date or a count since 1970; read it with parsetime() or fromunix()",
        count);
  }
  const UnixUnit unit = GuessUnixUnit(count.ToFloat());
  const std::optional<uint64_t> time =
      count.is_int() ? FromUnixTime(count.as_int(), unit) : FromUnixTime(count.ToFloat(), unit);
  if (!time) return BlameNumber(context, "{note} is not a Unix time from 1970 to 9999", count);
  result = Value::Uint(*time);
  return true;
}

bool NarrowNumber(Context& context, Number number, Kind kind, Value& result) {
  if (kind == Kind::kFloat) {
    result = Value::Float(number.ToFloat());
    return true;
  }
  const bool is_signed = kind == Kind::kInt;
  const std::optional<Int128> whole = number.Truncate();
  if (!whole || *whole < (is_signed ? INT64_MIN : 0) ||
      *whole > (is_signed ? Int128{INT64_MAX} : Int128{UINT64_MAX})) {
    return BlameNumber(
        context,
        is_signed ? "{note} is out of the range of an int" : "{note} is out of the range of a uint",
        number);
  }
  result = Value::Uint(static_cast<uint64_t>(*whole));
  return true;
}

Routine BindToNumber(const CallSite& site) {
  const Kind from = site.arguments[0].type->kind;
  const auto widen = [from](Context&, const Value* args, Value& result) {
    result = NumberOf(from, args[0]).value();
  };
  if (from == Kind::kUint) return MakeRoutine(widen);
  return kernels::WithKernel(MakeRoutine(widen), kernels::MakeNumber{from == Kind::kFloat});
}

Routine BindFromNumber(const CallSite& site) {
  const Kind to = site.result->kind;
  Routine routine = MakeRoutine([to](Context& context, const Value* args, Value& result) {
    return NarrowNumber(context, Number(args[0]), to, result);
  });
  if (to != Kind::kUint)
    kernels::Append(routine.fast_path, kernels::NarrowNumber{to == Kind::kFloat});
  return routine;
}

Routine BindNumberToTime(const CallSite& /*site*/) {
  return MakeRoutine([](Context& context, const Value* args, Value& result) {
    return TimeOfCount(context, Number(args[0]), result);
  });
}

// Times wrap, so the difference of two is signed.
Routine BindTimeToDuration(const CallSite& /*site*/) {
  const Routine routine = MakeRoutine([](Context& context, const Value* args, Value& result) {
    int64_t nanos = 0;
    if (__builtin_mul_overflow(args[0].as_int(), kNanosPerMicrosecond, &nanos))
      return context.Undefined(kDurationTooLong);
    result = Value::Int(nanos);
    return true;
  });
  return kernels::WithKernel(routine, kernels::MicrosToNanos{});
}

Routine BindDurationToTime(const CallSite& /*site*/) {
  return MakeRoutine([](Context& context, const Value* args, Value& result) {
    if (args[0].as_int() < 0) return context.Undefined("a time cannot be negative");
    result = Value::Int(args[0].as_int() / kNanosPerMicrosecond);
    return true;
  });
}

}  // namespace szl
