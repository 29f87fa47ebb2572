#include "tables/states/moments.h"

#include <algorithm>
#include <cmath>

namespace szl {

size_t Moments::AddWhole(__int128_t term) {
  if (constexpr int64_t kExactInFloat = int64_t{1} << 53;
      term >= -kExactInFloat && term <= kExactInFloat) [[likely]]
    return Add(static_cast<double>(static_cast<int64_t>(term)));
  size_t allocated = sum_.AddWhole(term);
  const std::array<double, 3> parts = SplitIntoFloats(term);
  for (const double a : parts) {
    for (const double b : parts) allocated += squares_.AddProduct(a, b);
  }
  return allocated;
}

size_t Moments::Merge(SzlDecoder& state) {
  const size_t allocated = sum_.Merge(state);
  return allocated + squares_.Merge(state);
}

// The difference of the two large terms is exact, so a small spread around a large mean keeps its
// digits.
double Moments::StandardDeviation(uint64_t count) const {
  const auto n = static_cast<double>(count);
  OwnedSum spread;
  for (const double part : squares_.Parts()) spread->AddProduct(n, part);
  const std::vector<double> sum = sum_.Parts();
  for (const double a : sum) {
    for (const double b : sum) spread->AddProduct(-a, b);
  }
  return std::sqrt(std::max(spread->Round(), 0.0) / (n * (n - 1)));
}

}  // namespace szl
