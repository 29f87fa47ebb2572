#include "output/html/periods.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codec/time/calendar.h"

namespace szl {
namespace {

constexpr double kMillisPerSecond = 1000;

Date DateOfTime(double time) {
  return DateFromDays(FloorDivide(std::llround(time), kSecondsPerDay));
}

bool StartsMonth(double time) {
  return std::fmod(time, kSecondsPerDay) == 0 && DateOfTime(time).day == 1;
}

}  // namespace

Periods::Periods(std::span<const double> times)
    : is_monthly_(std::ranges::all_of(times, StartsMonth)),
      first_(ToUnits(std::ranges::min(times))),
      last_(ToUnits(std::ranges::max(times))) {
  for (const double time : times) step_ = std::gcd(step_, ToUnits(time) - first_);
  step_ = std::max<int64_t>(step_, 1);
}

int64_t Periods::ToUnits(double time) const {
  if (!is_monthly_) return std::llround(time * kMillisPerSecond);
  const Date date = DateOfTime(time);
  return date.year * 12 + date.month - 1;
}

double Periods::ToTime(int64_t units) const {
  if (!is_monthly_) return static_cast<double>(units) / kMillisPerSecond;
  return static_cast<double>(DaysFromDate({.year = units / 12, .month = units % 12 + 1}) *
                             kSecondsPerDay);
}

// A run of empty periods needs a point only at each end.
std::vector<Point> Periods::WithZeros(std::span<const Point> points) const {
  std::vector<Point> filled;
  int64_t next = first_;
  const auto fill_before = [&](int64_t end) {
    if (next < end) filled.push_back({ToTime(next), 0, "0"});
    if (next < end - step_) filled.push_back({ToTime(end - step_), 0, "0"});
    next = end + step_;
  };
  for (const Point& point : points) {
    fill_before(ToUnits(point.x));
    filled.push_back(point);
  }
  fill_before(last_ + step_);
  return filled;
}

std::vector<Point> Periods::WithBreaks(std::vector<Point> points) const {
  for (size_t i = 1; i < points.size(); ++i) {
    const bool follows_gap = ToUnits(points[i].x) - ToUnits(points[i - 1].x) > step_;
    points[i].stretch = points[i - 1].stretch + (follows_gap ? 1 : 0);
  }
  return points;
}

}  // namespace szl
