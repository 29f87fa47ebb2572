// Charts as inline SVG, coloured by the page's style sheet. All text given must be printable, and
// is escaped here. All numbers must be finite.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "output/html/axis.h"

namespace szl {

inline constexpr size_t kSeriesColours = 8;

struct Bar {
  std::string label;
  double value;
  std::string value_text;
};

std::string BarChart(std::span<const Bar> bars);

struct Point {
  double x;
  double y;
  std::string tip;     // Shown when the pointer rests on it.
  size_t stretch = 0;  // A line joins only the points of one stretch.
};

struct Series {
  std::string name;
  std::vector<Point> points;  // At least one, by ascending x.
};

// Of at most kSeriesColours series.
std::string LineChart(std::span<const Series> series, const Axis& x, const Axis& y);
std::string Legend(std::span<const Series> series);

struct Patch {
  Point place;
  double value;
};

std::string HeatMap(std::span<const Patch> patches, const Axis& x, const Axis& y);

}  // namespace szl
