// What `percentile` and `approx_percentile` share.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/number.h"
#include "tables/group/scalar_aggregate.h"

namespace szl {

// The parameters of one such aggregate.
class Percents {
 public:
  // A percent is held as so many of these steps, so that 99.9 is exact.
  static constexpr uint64_t kSteps = 1'000'000'000;

  // A failure's message goes on from the aggregate's name.
  static Status Check(std::span<const double> percents);
  explicit Percents(std::span<const double> percents);

  // In the order in which they were written.
  const std::vector<uint64_t>& steps() const { return steps_; }
  // How many of `count` values, which is not 0, come before the one at `step`.
  static __uint128_t RankOf(uint64_t step, __uint128_t count);

  // An optional, or if there are several percents a tuple of them.
  SzlType ResultType(const SzlType& input) const;

 private:
  std::vector<uint64_t> steps_;
};

// Values as words that sort as they do. A `number` is held as a float.
struct OrderedWords {
  bool CanHold(const Value& value) const {
    if (kind != SzlType::Kind::kNumber) return true;
    constexpr uint64_t kExactInFloat = uint64_t{1} << 53;
    const Number number(value);
    return !number.is_whole() ||
           (number.is_int() && value.word + kExactInFloat <= 2 * kExactInFloat);
  }

  // The nearest, if it cannot hold the value.
  uint64_t Of(const Value& value) const {
    return kind == SzlType::Kind::kNumber ? FloatToOrdered(Number(value).ToFloat())
                                          : NumberToOrdered(kind, value.word);
  }

  void Put(uint64_t word, SzlEncoder& out) const {
    if (kind != SzlType::Kind::kNumber) return PutOrdered(kind, word, out);
    PutScalar(kind, Number::Float(OrderedToFloat(word)), out);
  }

  SzlType::Kind kind;
};

}  // namespace szl
