// A table keyed by time has no row for a period in which nothing happened. A line that went
// straight across such periods would hide an outage.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "output/html/charts.h"

namespace szl {

// Times are seconds since 1970 on the local clock.
class Periods {
 public:
  // Finds the longest period of which each of `times`, at least one, is the start: a number of
  // seconds or of months.
  explicit Periods(std::span<const double> times);

  // `points` are in order, and at some of those times. Where periods are missing, the line either
  // drops to zero or is broken.
  std::vector<Point> WithZeros(std::span<const Point> points) const;
  std::vector<Point> WithBreaks(std::vector<Point> points) const;

 private:
  int64_t ToUnits(double time) const;
  double ToTime(int64_t units) const;

  bool is_monthly_;  // If not, the unit is a millisecond.
  int64_t first_;
  int64_t last_;
  int64_t step_ = 0;
};

}  // namespace szl
