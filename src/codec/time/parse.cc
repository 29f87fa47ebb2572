#include "codec/time/parse.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "codec/decimal.h"
#include "codec/time/scanner.h"
#include "codec/time/unix_time.h"

namespace szl {
namespace {

[[gnu::always_inline]] inline bool ScanOptionalFraction(TimeScanner& in, WrittenTime& time) {
  return !(in.Take('.') || in.Take(',')) || in.Fraction(time.micros);
}

// 12:34, 12:34:56 or 12:34:56.789, with or without the colons.
[[gnu::always_inline]] inline bool ScanIsoClock(TimeScanner& in, WrittenTime& time) {
  if (!in.Digits<2>(time.hour)) return false;
  const bool has_colons = in.Take(':');
  if (!in.Digits<2>(time.minute)) return false;
  if (has_colons ? !in.Take(':') : !in.AtDigit()) return true;
  return in.Digits<2>(time.second) && ScanOptionalFraction(in, time);
}

[[gnu::always_inline]] inline bool ScanOptionalZone(TimeScanner& in, WrittenTime& time) {
  const bool is_apart = in.TakeSpace();
  if (in.at_end()) return true;
  if (in.AtSign() || !is_apart) return in.Offset(time.offset);
  time.zone_name = in.ZoneName();
  // Not the letters A to Y: in "10:00 PM" or "10:00 a" they are no zone, and neither is a number.
  return time.zone_name == "Z" || (time.zone_name.size() > 1 && time.zone_name[0] > '9');
}

// 2024-03-10T12:34:56Z, 2024/03/10 12:34:56 or 20240310T123456Z. A bare 20240310 is just a number.
[[gnu::always_inline]] inline bool ScanIso(TimeScanner& in, WrittenTime& time) {
  if (ScanUsualIso(in, time)) return ScanOptionalFraction(in, time) && ScanOptionalZone(in, time);
  Date& date = time.date;
  if (!in.Digits<4>(date.year)) return false;
  const char separator = in.Peek();
  if (separator == '-' || separator == '/') {
    if (!in.Take(separator) || !in.Digits<2>(date.month) || !in.Take(separator) ||
        !in.Digits<2>(date.day)) {
      return false;
    }
    if (!in.Take('T') && !in.Take('t') && (!in.TakeSpace() || in.at_end())) return true;
  } else if (!in.Digits<2>(date.month) || !in.Digits<2>(date.day) || !in.Take('T')) {
    return false;
  }
  return ScanIsoClock(in, time) && ScanOptionalZone(in, time);
}

// 05/Nov/2023:01:30:00 -0400, with or without its square brackets.
[[gnu::always_inline]] inline bool ScanApache(TimeScanner& in, WrittenTime& time) {
  const bool is_bracketed = in.Take('[');
  if (!in.Number(2, time.date.day) || !in.Take('/') || !in.Name(kMonthNames, time.date.month) ||
      !in.Take('/') || !in.Digits<4>(time.date.year) || !(in.Take(':') || in.Take(' ')) ||
      !ScanIsoClock(in, time)) {
    return false;
  }
  in.TakeSpace();
  return (!in.AtSign() || in.Offset(time.offset)) && (!is_bracketed || in.Take(']'));
}

// 17, 17:05, 17:05:09 or 17:05:09.25
[[gnu::always_inline]] inline bool ScanLooseClock(TimeScanner& in, WrittenTime& time) {
  if (!in.Number(2, time.hour)) return false;
  if (!in.Take(':')) return true;
  if (!in.Number(2, time.minute)) return false;
  if (!in.Take(':')) return true;
  return in.Number(2, time.second) && (!in.Take('.') || in.Fraction(time.micros, /*round=*/true));
}

// Two digits are a year from 1950 to 2049, as in RFC 5322.
[[gnu::always_inline]] inline bool ScanYear(TimeScanner& in, int64_t& year) {
  const int digits = in.UpToDigits(4, year);
  if (digits == 2) year += year < 50 ? 2000 : 1900;
  return digits == 2 || digits == 4;
}

[[gnu::always_inline]] inline bool ScanGap(TimeScanner& in) {
  in.Take(',');
  return in.TakeSpace();
}

// "[Fri] Apr 18 17:59:44 [PDT] 2003" or "[Fri,] 18 Apr 2003 17:59:44 [PDT]". The weekday is
// ignored.
[[gnu::always_inline]] inline bool ScanWords(TimeScanner& in, WrittenTime& time) {
  Date& date = time.date;
  if (int64_t weekday = 0; in.Name(kWeekdayNames, weekday) && !ScanGap(in)) return false;
  if (in.Name(kMonthNames, date.month)) {
    if (!in.TakeSpace() || !in.Number(2, date.day) || !ScanGap(in) || !ScanLooseClock(in, time) ||
        !ScanGap(in)) {
      return false;
    }
    if (!in.AtDigit()) time.zone_name = in.ZoneName();
    in.TakeSpace();
    return ScanYear(in, date.year);
  }
  const auto take_gap = [&] { return in.TakeSpace() || in.Take('-'); };
  if (!in.Number(2, date.day) || !take_gap() || !in.Name(kMonthNames, date.month) || !take_gap() ||
      !ScanYear(in, date.year) || !ScanGap(in) || !ScanLooseClock(in, time)) {
    return false;
  }
  if (in.TakeSpace()) time.zone_name = in.ZoneName();
  // Mail may end with a comment, as in "-0700 (PDT)".
  if (in.TakeSpace() && in.Take('(')) {
    while (!in.at_end() && in.Peek() != ')') in.Skip(1);
    return in.Take(')');
  }
  return true;
}

// 2024-3-9, 2024/3/9, "March 9, 2024", "9 Mar 2024" or 9-Mar-2024.
[[gnu::always_inline]] inline bool ScanUnambiguousDate(TimeScanner& in, Date& date) {
  if (in.Name(kMonthNames, date.month))
    return in.TakeSpace() && in.Number(2, date.day) && ScanGap(in) && in.Digits<4>(date.year);
  int64_t first = 0;
  const int digits = in.UpToDigits(4, first);
  const char separator = in.Peek();
  if ((separator != '-' && separator != '/' && separator != ' ') || digits == 0) return false;
  in.Skip(1);
  if (digits == 4) {
    date.year = first;
    return separator != ' ' && in.Number(2, date.month) && in.Take(separator) &&
           in.Number(2, date.day);
  }
  date.day = first;
  return in.Name(kMonthNames, date.month) && in.Take(separator) && in.Digits<4>(date.year);
}

// As people, spreadsheets and Go write: "Mar 9, 2024", "2024-03-09 9:05 PM" or
// "2024-03-09 21:05:00 +0200 EET".
[[gnu::always_inline]] inline bool ScanEveryday(TimeScanner& in, WrittenTime& time) {
  if (!ScanUnambiguousDate(in, time.date)) return false;
  if (in.at_end()) return true;
  if (!ScanGap(in)) return false;
  if (in.at_end()) return true;
  if (!in.Number(2, time.hour) || !in.Take(':') || !in.Digits<2>(time.minute)) return false;
  if (in.Take(':') && !(in.Digits<2>(time.second) && ScanOptionalFraction(in, time))) return false;
  TimeScanner ahead = in;
  ahead.TakeSpace();
  constexpr std::string_view kHalves[] = {"AM", "PM"};
  if (int64_t half = 0; ahead.Name(kHalves, half) && !ahead.AtLetter()) {
    if (time.hour < 1 || time.hour > 12) return false;
    time.hour = time.hour % 12 + (half - 1) * 12;
    in = ahead;
  }
  if (!ScanOptionalZone(in, time)) return false;
  // A name after an offset only repeats it.
  if (time.offset && in.TakeSpace()) return std::ranges::all_of(in.ZoneName(), absl::ascii_isupper);
  return true;
}

template <auto kScan>
[[gnu::flatten]] std::optional<uint64_t> ParseAs(std::string_view text, TimeZone& zone) {
  TimeScanner in(text);
  WrittenTime time;
  in.TakeSpace();
  if (!kScan(in, time)) return std::nullopt;
  in.TakeSpace();
  return in.at_end() ? time.Resolve(zone) : std::nullopt;
}

template <auto kScan>
bool HasUnknownZoneAs(std::string_view text) {
  TimeScanner in(text);
  WrittenTime time;
  in.TakeSpace();
  if (!kScan(in, time) || !in.at_end() || std::exchange(time.zone_name, {}).empty()) return false;
  TimeZone utc = TimeZone::Utc();
  return time.Resolve(utc).has_value();
}

// East of Greenwich, the first hours of 1970 are too early as well.
template <auto kScan>
bool IsTooEarlyAs(std::string_view text) {
  TimeScanner in(text);
  WrittenTime time;
  in.TakeSpace();
  return kScan(in, time) && Exists(time.date) && DaysFromDate(time.date) <= 0;
}

}  // namespace

std::optional<uint64_t> ParseRfc3339(std::string_view text, TimeZone& zone) {
  return ParseAs<ScanIso>(text, zone);
}

std::optional<uint64_t> ParseTime(std::string_view text, TimeZone& zone) {
  if (const auto time = ParseAs<ScanIso>(text, zone)) return time;
  if (const auto time = ParseAs<ScanApache>(text, zone)) return time;
  if (const auto time = ParseAs<ScanWords>(text, zone)) return time;
  return ParseAs<ScanEveryday>(text, zone);
}

std::optional<uint64_t> ParseAnyTime(std::string_view text, TimeZone& zone) {
  if (uint64_t count = 0; ReadPlainDecimal(text, count)) {
    const auto whole = static_cast<int64_t>(count);
    if (LooksLikeDate(whole)) return std::nullopt;
    return FromUnixTime(whole, GuessUnixUnit(static_cast<double>(whole)));
  }
  if (const std::optional<uint64_t> time = ParseTime(text, zone)) return time;
  return ParseUnixTime(text, GuessUnixUnit(text));
}

// The calendar repeats every 400 years, so the time is read five such cycles later.
std::optional<int64_t> ParseEarlyTime(std::string_view text, TimeZone& zone) {
  constexpr int64_t kYears = 2000;
  constexpr int64_t kMicroseconds = int64_t{5} * 146'097 * 86'400'000'000;
  TimeScanner in(text);
  WrittenTime time;
  if (!ScanIso(in, time) || !in.at_end()) {
    in = TimeScanner(text);
    time = {};
    if (!ScanEveryday(in, time) || !in.at_end()) return std::nullopt;
  }
  time.date.year += kYears;
  const std::optional<uint64_t> later = time.Resolve(zone);
  return later ? std::optional(static_cast<int64_t>(*later) - kMicroseconds) : std::nullopt;
}

bool HasUnknownZone(std::string_view text) {
  return HasUnknownZoneAs<ScanIso>(text) || HasUnknownZoneAs<ScanWords>(text) ||
         HasUnknownZoneAs<ScanEveryday>(text);
}

bool IsTooEarlyTime(std::string_view text) {
  return IsTooEarlyAs<ScanIso>(text) || IsTooEarlyAs<ScanApache>(text) ||
         IsTooEarlyAs<ScanWords>(text) || IsTooEarlyAs<ScanEveryday>(text);
}

}  // namespace szl
