#include "codec/time_calendar.h"

#include <algorithm>
#include <chrono>

namespace szl {
namespace {

// Within what std::chrono can hold, and far beyond any year that has times.
constexpr int64_t kYearLimit = 30'000;

std::chrono::year_month_day ToChrono(int64_t year, int64_t month, int64_t day) {
  return {std::chrono::year(static_cast<int>(std::clamp(year, -kYearLimit, kYearLimit))),
          std::chrono::month(static_cast<unsigned>(month)),
          std::chrono::day(static_cast<unsigned>(day))};
}

}  // namespace

int64_t DaysFromDate(const Date& date) {
  const std::chrono::sys_days first =
      ToChrono(date.year + FloorDivide(date.month - 1, 12), FloorModulo(date.month - 1, 12) + 1, 1);
  return first.time_since_epoch().count() + date.day - 1;
}

Date DateFromDays(int64_t days) {
  const std::chrono::year_month_day date = std::chrono::sys_days(std::chrono::days(days));
  return {static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
          static_cast<unsigned>(date.day())};
}

bool Exists(const Date& date) {
  if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31) return false;
  return date.day <= 28 || ToChrono(date.year, date.month, date.day).ok();
}

int64_t DayOfYear(int64_t days) {
  return days - DaysFromDate({.year = DateFromDays(days).year}) + 1;
}

}  // namespace szl
