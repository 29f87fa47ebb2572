#include "codec/time/yearless.h"

#include "codec/time/scanner.h"

namespace szl {
namespace {

// Leaves the year 0 if there is none.
[[gnu::always_inline]] inline bool ScanYearless(TimeScanner& in, WrittenTime& time) {
  Date& date = time.date = {.year = 0};
  if (!in.Name(kMonthNames, date.month)) {
    int64_t weekday = 0;
    if (!in.Name(kWeekdayNames, weekday) || !in.Take(' ') || !in.Name(kMonthNames, date.month))
      return false;
  }
  if (!in.TakeSpace() || !in.Number(2, date.day) || !in.Take(' ') || !in.Number(2, time.hour) ||
      !in.Take(':') || !in.Number(2, time.minute) || !in.Take(':') || !in.Number(2, time.second) ||
      (in.Take('.') && !in.Fraction(time.micros)))
    return false;
  // No host has such a name as 2025.
  TimeScanner ahead = in;
  int64_t year = 0;
  if (ahead.Take(' ') && ahead.Digits<4>(year) && year / 100 == 20 &&
      (ahead.at_end() || ahead.Peek() == ' ')) {
    date.year = year;
    in = ahead;
  }
  return time.hour < 24 && time.minute < 60 && time.second <= 60;
}

}  // namespace

size_t SizeOfYearlessStamp(std::string_view text) {
  TimeScanner in(text);
  // Nearly all are of one size, and their month can wait until it is needed.
  constexpr size_t kUsualSize = std::string_view("Oct  1 22:14:15").size();
  if (text.size() > kUsualSize + 1 && in.AtLetter() && text[3] == ' ' && text[6] == ' ' &&
      in.PeekPairs(7, "00:00:00") && text[kUsualSize] == ' ' && text[kUsualSize + 1] != '2')
    return kUsualSize;
  WrittenTime time;
  return ScanYearless(in, time) ? text.size() - in.size() : 0;
}

std::optional<uint64_t> ParseYearlessTime(std::string_view text, int64_t written, TimeZone& zone) {
  TimeScanner in(text);
  WrittenTime time;
  if (!ScanYearless(in, time) || !in.at_end()) return std::nullopt;
  if (time.date.year != 0) return time.Resolve(zone);
  const int64_t seconds =
      time.hour * kSecondsPerHour + time.minute * kSecondsPerMinute + time.second;
  return LatestTimeBefore(time.date.month, time.date.day, seconds, time.micros, written, zone);
}

std::optional<uint64_t> LatestTimeBefore(int64_t month, int64_t day, int64_t seconds,
                                         int64_t micros, int64_t written, TimeZone& zone) {
  constexpr int kLongestLeapCycle = 8;
  const int64_t last_day = written / kSecondsPerDay + 2;
  Date date = {DateFromDays(last_day).year, month, day};
  for (int tries = 0; tries <= kLongestLeapCycle; ++tries, --date.year) {
    if (!Exists(date) || DaysFromDate(date) > last_day) continue;
    return TimeFromSeconds(zone.FromWritten(DaysFromDate(date) * kSecondsPerDay + seconds), micros);
  }
  return std::nullopt;
}

}  // namespace szl
