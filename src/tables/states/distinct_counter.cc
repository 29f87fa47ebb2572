#include "tables/states/distinct_counter.h"

#include <array>
#include <numbers>

#include "runtime/sink.h"

namespace szl {
namespace {

// Ertl's sigma ("New cardinality estimation algorithms for HyperLogLog sketches"). It accounts for
// the share of registers that are empty, and so removes the bias at low counts without any table.
double Sigma(double x) {
  double sum = x;
  for (double scale = 1, previous = -1; sum != previous; scale *= 2) {
    previous = sum;
    x *= x;
    sum += x * scale;
  }
  return sum;
}

}  // namespace

size_t DistinctCounter::InsertAll(std::span<const std::string_view> elements,
                                  uint64_t* const* states, size_t exact_limit) {
  std::array<uint64_t, EmitBatch::kMaxCount> hashes;
  for (size_t i = 0; i < elements.size(); ++i) {
    hashes[i] = HashOf(elements[i]);
    DistinctCounter(states[i], exact_limit).Prefetch(hashes[i]);
  }
  size_t allocated = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    DistinctCounter counter(states[i], exact_limit);
    const size_t before = counter.Memory();
    counter.Insert(hashes[i]);
    allocated += counter.Memory() - before;
  }
  return allocated;
}

double DistinctCounter::Estimate() const {
  std::array<size_t, kMaxRun + 1> with_run = {};
  for (const uint8_t run : registers()) ++with_run[run];
  const auto size = static_cast<double>(register_count());
  double sum = 0;
  for (int run = kMaxRun; run > 0; --run) sum = (sum + static_cast<double>(with_run[run])) / 2;
  sum += size * Sigma(static_cast<double>(with_run[0]) / size);
  return size * size / (2 * std::numbers::ln2 * sum);
}

}  // namespace szl
