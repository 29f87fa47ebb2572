#include "codec/time/log_stamp.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>

#include "codec/time/yearless.h"
#include "codec/time/zone_names.h"
#include "simd/bytes16.h"

namespace szl {
namespace {

constexpr std::array<DateOrder, 3> kDateOrders = {kYearFirst, kDayFirst, kMonthFirst};
constexpr int64_t kLeapYear = 2000;  // For a date without a year, so that 29 February exists.

// As POSIX reads %y.
int64_t FullYear(int64_t year) { return year >= 100 ? year : year + (year < 69 ? 2000 : 1900); }

// Levels differ in length from line to line, so a loop over their letters would be mispredicted.
size_t CountCapitals(std::string_view text) {
  if (text.size() < simd::Bytes16::kSize)
    return std::ranges::find_if_not(text, absl::ascii_isupper) - text.begin();
  return std::countr_one(simd::Bytes16(text.data()).Between('A', 'Z').Bits());
}

bool AtWordEnd(const TimeScanner& in) { return !in.AtDigit() && !in.AtLetter(); }

// What may follow the seconds: a fraction, AM or PM, and a zone. It is all inlined, so that its
// state stays in registers.
class ClockEndScanner {
 public:
  ClockEndScanner(TimeScanner in, WrittenTime& time) : in_(in), kept_(in), time_(time) {}

  [[gnu::always_inline]] bool Scan() {
    if (in_.AtDigit()) return false;
    if (!Keep(ScanFraction())) Keep(ScanMillisAfterColon());
    Keep(ScanHalfOfDay());
    Keep(ScanOffset());
    Keep(ScanZoneName());
    return true;
  }

  const TimeScanner& in() const { return in_; }

 private:
  // Undoes a step that failed.
  [[gnu::always_inline]] bool Keep(bool has_succeeded) {
    has_succeeded ? kept_ = in_ : in_ = kept_;
    return has_succeeded;
  }

  [[gnu::always_inline]] bool ScanFraction() {
    return (in_.Take('.') || in_.Take(',')) && in_.Fraction(time_.micros);
  }

  // These are printed as a number, so ":7" is 7 ms.
  [[gnu::always_inline]] bool ScanMillisAfterColon() {
    int64_t millis = 0;
    if (!in_.Take(':') || !in_.Number(3, millis) || !AtWordEnd(in_) || in_.Peek() == '.')
      return false;
    time_.micros = millis * 1000;
    return true;
  }

  [[gnu::always_inline]] bool ScanHalfOfDay() {
    constexpr std::string_view kNarrowSpace = "\u202f";  // Since Java 20.
    if (in_.rest().starts_with(kNarrowSpace)) {
      in_.Skip(kNarrowSpace.size());
    } else if (!in_.Take(' ')) {
      return false;
    }
    const bool is_after_noon = in_.Take('P');
    if (!(is_after_noon || in_.Take('A')) || !in_.Take('M') || !AtWordEnd(in_) || time_.hour > 12)
      return false;
    time_.hour = time_.hour % 12 + (is_after_noon ? 12 : 0);
    return true;
  }

  // After a space, "-12" is more likely the start of the message.
  [[gnu::always_inline]] bool ScanOffset() {
    const bool is_apart = in_.Take(' ');
    const size_t start = in_.rest().size();
    const bool is_west = in_.Peek() == '-';
    std::optional<int64_t> offset;
    if ((is_apart && !in_.AtSign()) || !in_.Offset(offset) || !AtWordEnd(in_)) return false;
    if (*offset % (15 * kSecondsPerMinute) != 0 || std::abs(*offset) > 14 * kSecondsPerHour ||
        (is_apart && is_west && start - in_.rest().size() == 3 && in_.rest().substr(0, 2) != " ["))
      return false;
    time_.offset = offset;
    return true;
  }

  [[gnu::always_inline]] bool ScanZoneName() {
    if (!in_.Take(' ')) return false;
    const std::string_view name = in_.rest().substr(0, CountCapitals(in_.rest()));
    in_.Skip(name.size());
    // The test of the last letter spares looking up nearly every level.
    if (name.size() < 3 || (name.back() != 'T' && name.back() != 'C' && name.back() != 'K') ||
        !AtWordEnd(in_) || !IsZoneAbbreviation(name))
      return false;
    time_.zone_name = name;
    return true;
  }

  TimeScanner in_;
  TimeScanner kept_;
  WrittenTime& time_;
};

class StampScanner {
 public:
  StampScanner(std::string_view text, LogStamp& stamp)
      : text_(text), in_(text), stamp_(stamp), time_(stamp.time) {}

  bool Scan() {
    if (!(in_.AtDigit() ? ScanFromNumber() : ScanFromName())) return false;
    stamp_.size = text_.size() - in_.rest().size();
    return true;
  }

 private:
  // Takes nothing unless `scan` succeeds.
  bool Try(auto scan) {
    const TimeScanner before = in_;
    if (scan()) return true;
    in_ = before;
    return false;
  }

  bool ScanFromNumber() {
    if (ScanUsualIso(in_, time_)) return ScanAfterSeconds();
    int64_t first = 0;
    const int digits = in_.UpToDigits(8, first);
    const char separator = in_.Peek();
    if (separator == ':' && digits <= 2) {
      stamp_.has_date = false;
      in_ = TimeScanner(text_);
      return ScanClock();
    }
    if (digits == 6 || digits == 8) return ScanPackedDate(first, digits);
    if (digits == 4 && separator == ' ') {
      stamp_.has_year = false;
      time_.date = {kLeapYear, first / 100, first % 100};
      return Exists(time_.date) && in_.Take(' ') && ScanClock();
    }
    if (digits == 3 || digits > 4 ||
        (separator != '-' && separator != '/' && separator != '.' && separator != ' '))
      return false;
    in_.Skip(1);
    if (in_.Name(kMonthNames, time_.date.month))
      return ScanAfterMonthName(first, digits, separator);
    return separator != ' ' && ScanNumericDate(first, digits, separator);
  }

  // 20250314 or 250314, and then a clock that may be packed too.
  bool ScanPackedDate(int64_t number, int digits) {
    time_.date = {FullYear(number / 10'000), number / 100 % 100, number % 100};
    if (!Exists(time_.date) ||
        (digits == 8 && time_.date.year / 100 != 19 && time_.date.year / 100 != 20) ||
        !ScanGapBeforeClock())
      return false;
    const auto packed_clock = [&] {
      return in_.Digits<2>(time_.hour) && in_.Digits<2>(time_.minute) &&
             in_.Digits<2>(time_.second) && time_.IsValid();
    };
    return Try(packed_clock) ? ScanAfterSeconds() : ScanClock();
  }

  // 14-Mar-2025, 14/Mar/2025, 14 Mar 25 or 2025-Mar-14.
  bool ScanAfterMonthName(int64_t first, int digits, char separator) {
    int64_t last = 0;
    if (!in_.Take(separator)) return false;
    if (separator == ' ' && digits != 4 && Try([&] { return ScanClock(); })) {
      time_.date.day = first;
      stamp_.has_year = false;
      return true;
    }
    if (!in_.Number(digits == 4 ? 2 : 4, last)) return false;
    time_.date.year = FullYear(digits == 4 ? first : last);
    time_.date.day = digits == 4 ? last : first;
    return ScanGapBeforeClock() && ScanClock();
  }

  bool ScanNumericDate(int64_t first, int digits, char separator) {
    int64_t second = 0;
    int64_t third = 0;
    if (!in_.Number(2, second)) return false;
    const int last_digits = in_.Take(separator) ? in_.UpToDigits(4, third) : 0;
    if (!ScanGapBeforeClock() || !ScanClock()) return false;
    if (digits == 4) {
      time_.date = {first, second, third};
      return last_digits == 1 || last_digits == 2;
    }
    stamp_.numbers = {first, second, third};
    stamp_.has_year = last_digits != 0;
    // Nobody puts the month first between dots, nor the day first in Android's 03-14.
    stamp_.orders = separator == '.'                       ? kDayFirst
                    : separator == '-' && last_digits == 0 ? kMonthFirst
                                                           : kDayFirst | kMonthFirst;
    if (digits == 2 && last_digits == 2) stamp_.orders |= kYearFirst;
    return last_digits % 2 == 0;
  }

  // "Fri Mar 14 09:26:53 2025", "Mar 14, 2025 9:26:53 AM" or "Fri, 14 Mar 2025 09:26:53".
  bool ScanFromName() {
    if (int64_t weekday = 0; in_.Name(kWeekdayNames, weekday)) {
      in_.Take(',');
      if (!in_.Take(' ')) return false;
      if (in_.AtDigit()) return ScanFromNumber();
    }
    if (!in_.Name(kMonthNames, time_.date.month) || !in_.TakeSpace() ||
        !in_.Number(2, time_.date.day) || !ScanGapBeforeClock())
      return false;
    const auto year = [&] {
      return in_.Digits<4>(time_.date.year) && time_.date.year >= 1970 && time_.date.year < 2100 &&
             AtWordEnd(in_);
    };
    if (Try([&] { return year() && ScanGapBeforeClock(); })) return ScanClock();
    if (!ScanClock()) return false;
    stamp_.has_year = Try([&] { return in_.Take(' ') && year(); });
    return true;
  }

  bool ScanGapBeforeClock() {
    if (in_.Take('T') || in_.Take('_') || in_.Take(':') || in_.Take('-')) return true;
    in_.Take(',');
    if (!in_.Take(' ')) return false;
    if (in_.Take('-')) return in_.Take(' ');
    in_.Take(' ');
    return true;
  }

  bool ScanClock() {
    return in_.Number(2, time_.hour) && in_.Take(':') && in_.Digits<2>(time_.minute) &&
           in_.Take(':') && in_.Digits<2>(time_.second) && ScanAfterSeconds();
  }

  [[gnu::noinline]] bool ScanAfterSeconds() {
    ClockEndScanner end(in_, time_);
    if (!end.Scan()) return false;
    in_ = end.in();
    return true;
  }

  const std::string_view text_;
  TimeScanner in_;
  LogStamp& stamp_;
  WrittenTime& time_;
};

Date DateInOrder(const LogStamp& stamp, DateOrder order) {
  const auto [first, second, third] = stamp.numbers;
  if (order == kYearFirst) return {FullYear(first), second, third};
  const int64_t year = stamp.has_year ? FullYear(third) : kLeapYear;
  return order == kDayFirst ? Date{year, second, first} : Date{year, first, second};
}

}  // namespace

[[gnu::noinline]] std::optional<LogStamp> LogStamp::Read(std::string_view text) {
  std::optional<LogStamp> stamp(std::in_place);
  if (!StampScanner(text, *stamp).Scan()) stamp.reset();
  return stamp;
}

// For the usual spelling, the compiler drops the arithmetic that only the time needs.
LogStamp::Extent LogStamp::Measure(std::string_view text) {
  TimeScanner in(text);
  if (WrittenTime time; ScanUsualIso(in, time)) {
    ClockEndScanner end(in, time);
    return end.Scan() ? Extent{static_cast<uint32_t>(text.size() - end.in().size()), true}
                      : Extent();
  }
  const std::optional<LogStamp> stamp = Read(text);
  return stamp ? Extent{static_cast<uint32_t>(stamp->size), stamp->has_date} : Extent();
}

uint8_t LogStamp::PossibleOrders(uint8_t allowed) const {
  if (orders == 0) return allowed;
  uint8_t possible = 0;
  for (const DateOrder order : kDateOrders) {
    if ((order & orders & allowed) != 0 && Exists(DateInOrder(*this, order))) possible |= order;
  }
  return possible;
}

bool LogStamp::IsAmbiguous(uint8_t allowed) const {
  const uint8_t possible = orders == 0 ? 0 : PossibleOrders(allowed);
  std::optional<int64_t> seen;
  for (const DateOrder order : kDateOrders) {
    if ((order & possible) == 0) continue;
    const int64_t days = DaysFromDate(DateInOrder(*this, order));
    if (seen.value_or(days) != days) return true;
    seen = days;
  }
  return false;
}

std::optional<uint64_t> LogStamp::Resolve(uint8_t allowed, int64_t written, TimeZone& zone) const {
  if (!has_date) return std::nullopt;
  WrittenTime resolved = time;
  if (orders != 0) {
    const uint8_t possible = PossibleOrders(allowed);
    if (possible == 0 || IsAmbiguous(allowed)) return std::nullopt;
    resolved.date = DateInOrder(*this, static_cast<DateOrder>(std::bit_floor(possible)));
  }
  if (!has_year) {
    TimeZone utc = TimeZone::Utc();
    const auto day = LatestTimeBefore(resolved.date.month, resolved.date.day, 0, 0, written, utc);
    if (!day) return std::nullopt;
    resolved.date = DateFromDays(static_cast<int64_t>(*day) / kMicrosPerSecond / kSecondsPerDay);
  }
  return resolved.Resolve(zone);
}

}  // namespace szl
