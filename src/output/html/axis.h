// Round numbers and dates along the edge of a chart.
#pragma once

#include <string>
#include <vector>

namespace szl {

struct Axis {
  std::string title;
  bool is_time = false;  // Values are seconds since 1970 on the local clock.
  bool is_whole = false;
};

struct Tick {
  double value;
  std::string label;
};

// A few evenly spaced round values from `low` to `high`, which must be finite.
std::vector<Tick> TicksBetween(const Axis& axis, double low, double high);

// The distance between such ticks on an axis of numbers: 1, 2 or 5 times a power of ten.
double RoundStep(double low, double high);

}  // namespace szl
