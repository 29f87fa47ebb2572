// count, sum, mean and stddev.
#include <cmath>

#include "tables/group/built_in.h"
#include "tables/group/scalar_aggregate.h"
#include "tables/states/decimal_sum.h"
#include "tables/states/moments.h"

namespace szl {
namespace {

using enum SzlType::Kind;

// Adds the count of a state to `count`, which stays within an int.
void MergeCount(uint64_t& count, SzlDecoder& in) {
  const uint64_t more = in.GetUint();
  more > INT64_MAX - count ? in.Fail() : void(count += more);
}

Status PutDuration(Number nanoseconds, SzlEncoder& row) {
  row.PutInt(nanoseconds.as_int());
  return nanoseconds.is_int() ? Status()
                              : Error("it is more than the 292 years that a duration holds");
}

// Rounds to the nearest, and a half away from zero.
Number DivideWhole(Number total, uint64_t count) {
  if (!total.is_whole()) return total;
  const Int128 half = count / 2;
  return *Number::Whole((total.as_whole() + (total.as_whole() < 0 ? -half : half)) / count);
}

struct CountRule {
  static constexpr size_t kWords = 1;

  static size_t Add(uint64_t* count, const Value& input) {
    *count += input.as_bool() ? 1 : 0;
    return 0;
  }
  static size_t AddTimes(uint64_t* count, const Value& input, uint64_t times) {
    *count += input.as_bool() ? times : 0;
    return 0;
  }
  static size_t Merge(uint64_t* count, SzlDecoder& in) {
    MergeCount(*count, in);
    return 0;
  }
  static void Flush(const uint64_t* count, SzlEncoder& out) { out.PutUint(*count); }
  static Status PutResult(const uint64_t* count, SzlEncoder& row) {
    row.PutUint(*count);
    return {};
  }
  static void Release(uint64_t* /*count*/) {}
};

// The adding that `sum` and `mean` share. The state is a count, if it has one, and then a sum.
template <bool kHasCount>
struct TotalRule {
  static constexpr size_t kWords = kHasCount + DecimalSum::kWords;

  static DecimalSum SumIn(uint64_t* state) { return DecimalSum(state + kHasCount); }

  size_t Add(uint64_t* state, const Value& input) const { return AddTimes(state, input, 1); }

  size_t AddTimes(uint64_t* state, const Value& input, uint64_t times) const {
    if constexpr (kHasCount) state[0] += times;
    return SumIn(state).AddTimes(NumberOf(kind, input), times);
  }

  size_t AddAll(const Inputs& inputs) const {
    PrefetchWideSums(inputs);
    if (IsSigned(kind)) return AddAllOf<kInt>(inputs);
    if (kind == kFloat) return AddAllOf<kFloat>(inputs);
    return kind == kUint ? AddAllOf<kUint>(inputs) : AddAllOf<kNumber>(inputs);
  }

  template <SzlType::Kind kKind>
  static size_t AddAllOf(const Inputs& inputs) {
    DecimalSum::ScaleGuess guess;
    const auto add = [&](uint64_t* state, const Value& term) SZL_INLINE_LAMBDA {
      if constexpr (kHasCount) ++state[0];
      if (kKind == kInt) return SumIn(state).AddInt(term.as_int());
      if (kKind == kFloat) return SumIn(state).AddFloat(term.as_float(), guess);
      return SumIn(state).Add(kKind == kUint ? Number::Uint(term.word) : Number(term), guess);
    };
    return inputs.AddEach<kWords>(add);
  }

  // If one key's sum has outgrown its word, most others will have too.
  static void PrefetchWideSums(const Inputs& inputs) {
    const std::span states(inputs.updates.states, inputs.updates.size());
    if (inputs.updates.has_one_state || !SumIn(states[0] + inputs.offset).is_wide()) return;
    for (uint64_t* state : states) SumIn(state + inputs.offset).Prefetch();
  }

  static void Release(uint64_t* state) { SumIn(state).Release(); }

  SzlType::Kind kind;
};

struct SumRule : TotalRule<false> {
  static size_t Merge(uint64_t* state, SzlDecoder& in) { return DecimalSum(state).Merge(in); }
  static void Flush(uint64_t* state, SzlEncoder& out) { DecimalSum(state).Flush(out); }

  Status PutResult(uint64_t* state, SzlEncoder& row) const {
    const DecimalSum sum(state);
    if (!PutPresence(!sum.is_empty(), row)) return {};
    if (kind == kDuration) return PutDuration(sum.Total(), row);
    PutScalar(kind == kFloat ? kFloat : kNumber, sum.Total(), row);
    return {};
  }
};

struct MeanRule : TotalRule<true> {
  static size_t Merge(uint64_t* state, SzlDecoder& in) {
    MergeCount(state[0], in);
    return SumIn(state).Merge(in);
  }
  static void Flush(uint64_t* state, SzlEncoder& out) {
    out.PutUint(state[0]);
    SumIn(state).Flush(out);
  }

  Status PutResult(uint64_t* state, SzlEncoder& row) const {
    const DecimalSum sum = SumIn(state);
    if (!PutPresence(state[0] != 0, row)) return {};
    if (kind == kDuration) return PutDuration(DivideWhole(sum.Total(), state[0]), row);
    row.PutFloat(sum.Mean(state[0]));
    return {};
  }
};

// The state is a count, and then the moments.
struct StddevRule {
  static constexpr size_t kWords = 1 + Moments::kWords;

  size_t Add(uint64_t* state, const Value& input) const {
    ++state[0];
    Moments moments(state + 1);
    const Number term = NumberOf(kind, input);
    return term.is_whole() ? moments.AddWhole(term.as_whole()) : moments.Add(term.as_float());
  }
  static size_t Merge(uint64_t* state, SzlDecoder& in) {
    MergeCount(state[0], in);
    return Moments(state + 1).Merge(in);
  }
  static void Flush(uint64_t* state, SzlEncoder& out) {
    out.PutUint(state[0]);
    Moments(state + 1).Flush(out);
  }

  Status PutResult(uint64_t* state, SzlEncoder& row) const {
    if (!PutPresence(state[0] >= 2, row)) return {};
    const double deviation = Moments(state + 1).StandardDeviation(state[0]);
    if (kind == kDuration)
      return PutDuration(Number::Float(std::round(deviation)).Canonical(), row);
    row.PutFloat(deviation);
    return {};
  }

  static void Release(uint64_t* state) { Moments(state + 1).Release(); }

  SzlType::Kind kind;
};

SzlType TypeOfAverage(const SzlType& input) {
  return SzlType::OptionalOf({input.plain().kind == kDuration ? kDuration : kFloat});
}

}  // namespace

Aggregate MakeCount(const SzlType& input, AggregateParameters) {
  return ScalarAggregate(input, {kInt}, CountRule{});
}

Aggregate MakeSum(const SzlType& input, AggregateParameters) {
  const SzlType::Kind kind = input.plain().kind;
  const SzlType total{kind == kFloat || kind == kDuration ? kind : kNumber};
  return ScalarAggregate(input, SzlType::OptionalOf(total), SumRule{{kind}});
}

Aggregate MakeMean(const SzlType& input, AggregateParameters) {
  return ScalarAggregate(input, TypeOfAverage(input), MeanRule{{input.plain().kind}});
}

Aggregate MakeStddev(const SzlType& input, AggregateParameters) {
  return ScalarAggregate(input, TypeOfAverage(input), StddevRule{input.plain().kind});
}

}  // namespace szl
