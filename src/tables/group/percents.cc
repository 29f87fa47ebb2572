#include "tables/group/percents.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace szl {
namespace {

constexpr uint64_t kStepsPerPercent = Percents::kSteps / 100;

uint64_t StepOfPercent(double percent) { return std::llround(percent * kStepsPerPercent); }

// Such as `p50` or `p99_9`.
std::string NameOfStep(uint64_t step) {
  std::string name = fmt::format("p{}_{:07}", step / kStepsPerPercent, step % kStepsPerPercent);
  name.erase(name.find_last_not_of('0') + 1);
  if (name.ends_with('_')) name.pop_back();
  return name;
}

}  // namespace

Status Percents::Check(std::span<const double> percents) {
  constexpr size_t kMostPercents = 1001;
  if (percents.empty()) return Error("needs a percent in brackets, such as 50 or 99.9");
  if (percents.size() > kMostPercents) return Error("takes at most {} percents", kMostPercents);
  for (const double percent : percents) {
    if (!(percent >= 0 && percent <= 100) ||
        static_cast<double>(StepOfPercent(percent)) / kStepsPerPercent != percent)
      return Error("needs percents from 0 to 100, with at most 7 decimal places, not {}", percent);
    if (std::ranges::count(percents, percent) > 1)
      return Error("has the percent {} twice", percent);
  }
  return {};
}

Percents::Percents(std::span<const double> percents) {
  for (const double percent : percents) steps_.push_back(StepOfPercent(percent));
}

// The least value that at least that share of all are no greater than.
__uint128_t Percents::RankOf(uint64_t step, __uint128_t count) {
  if (step == 0) return 0;
  // A division of 128 bits is a call, and takes as long as the rest of a small key's percentile.
  const __uint128_t scaled = count * step - 1;
  return scaled <= UINT64_MAX ? static_cast<uint64_t>(scaled) / kSteps : scaled / kSteps;
}

SzlType Percents::ResultType(const SzlType& input) const {
  if (steps_.size() == 1) return SzlType::OptionalOf(input);
  SzlType tuple{SzlType::Kind::kTuple};
  for (const uint64_t step : steps_)
    tuple.fields.push_back({NameOfStep(step), SzlType::OptionalOf(input)});
  return tuple;
}

}  // namespace szl
