#include "kernels/bitcode/kernel.h"
#include "runtime/number.h"

namespace szl::kernels {

constexpr int64_t kNanosPerMicro = 1000;

SZL_KERNEL(MoveTime) {
  const int64_t micros = self.sign * (args[1 - self.position].as_int() / kNanosPerMicro);
  return __builtin_add_overflow(args[self.position].word, micros, &result.word) ? kGiveUp : kDone;
}

SZL_KERNEL(MicrosToNanos) {
  int64_t nanos = 0;
  if (__builtin_mul_overflow(args[0].as_int(), kNanosPerMicro, &nanos)) return kGiveUp;
  result = Value::Int(nanos);
  return kDone;
}

SZL_KERNEL(OperateOnDurations) {
  int64_t nanos = 0;
  if (!OperateOnInts(self.operation, args[0].as_int(), args[1].as_int(), nanos)) return kGiveUp;
  result = Value::Int(nanos);
  return kDone;
}

SZL_KERNEL(ScaleDuration) {
  const Number factor(args[1 - self.position]);
  int64_t nanos = 0;
  if (!factor.is_int() ||
      __builtin_mul_overflow(args[self.position].as_int(), factor.as_int(), &nanos))
    return kGiveUp;
  result = Value::Int(nanos);
  return kDone;
}

SZL_KERNEL(ReuseBucket) {
  const auto& latest = *reinterpret_cast<const LatestBucket*>(state);
  result.word = latest.start;
  return latest.Holds(args[0].word) ? kDone : kGiveUp;
}

}  // namespace szl::kernels
