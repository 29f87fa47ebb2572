#include "codec/time/print.h"

#include <absl/strings/ascii.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <ctime>

#include "codec/digits.h"
#include "codec/time/calendar.h"

namespace szl {
namespace {

// As in 2025-03-14T09:43:39.250. `clock` is in seconds.
char* WriteDateAndClock(const Date& date, int64_t clock, int64_t micros, char* out) {
  const auto put = [&](int64_t value, int width, char after) {
    StoreDigits(EightDigits(value) >> 8 * (8 - width), out);
    out[width] = after;
    out += width + 1;
  };
  put(date.year, date.year > 9999 ? 5 : 4, '-');
  put(date.month, 2, '-');
  put(date.day, 2, 'T');
  put(clock / kSecondsPerHour, 2, ':');
  put(clock / kSecondsPerMinute % 60, 2, ':');
  put(clock % 60, 2, '.');
  if (micros != 0) micros % 1000 == 0 ? put(micros / 1000, 3, '.') : put(micros, 6, '.');
  return out - 1;
}

// A time that has a date, as a zone's clocks showed it.
class TimePrinter {
 public:
  TimePrinter(uint64_t time, TimeZone& zone, std::string& out)
      : seconds_(static_cast<int64_t>(time / kMicrosPerSecond)),
        micros_(static_cast<int64_t>(time % kMicrosPerSecond)),
        period_(zone.At(seconds_)),
        days_(FloorDivide(seconds_ + period_.offset, kSecondsPerDay)),
        clock_(FloorModulo(seconds_ + period_.offset, kSecondsPerDay)),
        date_(DateFromDays(days_)),
        out_(out) {}

  void Default() {
    Format("%a %b %e %T ");
    out_ += period_.label;
    Format(" %Y");
  }

  void Rfc3339() {
    std::array<char, kRfc3339Room> text;
    out_.append(text.data(), WriteDateAndClock(date_, clock_, micros_, text.data()));
    if (period_.offset == 0) {
      out_ += 'Z';
    } else {
      Offset(":");
    }
  }

  void Format(std::string_view format) {
    for (size_t i = 0; i < format.size(); ++i) {
      if (format[i] != '%' || i + 1 == format.size()) {
        out_ += format[i];
      } else if (Common(format[i + 1])) {
        ++i;
      } else {
        i += ByLibrary(format.substr(i)) - 1;
      }
    }
  }

 private:
  // The directives that programs use for every record, and those that strftime lacks.
  bool Common(char letter) {
    switch (letter) {
      case 'Y':
        return Number(date_.year, date_.year > 9999 ? 5 : 4);
      case 'm':
        return Number(date_.month, 2);
      case 'd':
        return Number(date_.day, 2);
      case 'H':
        return Number(clock_ / kSecondsPerHour, 2);
      case 'M':
        return Number(clock_ / kSecondsPerMinute % 60, 2);
      case 'S':
        return Number(clock_ % 60, 2);
      case 'f':
        return Number(micros_, 6);
      case 'e':
        return date_.day < 10 ? Text(" ") && Number(date_.day, 1) : Number(date_.day, 2);
      case 'a':
        return Text(kWeekdayNames[DayOfWeek(days_) - 1].substr(0, 3));
      case 'b':
        return Text(kMonthNames[date_.month - 1].substr(0, 3));
      case 's':
        return Text(std::to_string(seconds_));  // strftime would consult TZ.
      case 'F':
        Format("%Y-%m-%d");
        return true;
      case 'T':
        Format("%H:%M:%S");
        return true;
      case 'z':
        Offset("");
        return true;
      case '%':
        return Text("%");
      default:
        return false;
    }
  }

  // Prints the directive at the start of `format`, with any flags and width. Returns its size.
  size_t ByLibrary(std::string_view format) {
    const size_t letter = format.find_first_not_of("_-^#EO0123456789", 1);
    if (letter == std::string_view::npos || !absl::ascii_isalpha(format[letter])) {
      out_ += '%';
      return 1;
    }
    if (format[letter] == 's') return PaddedSeconds(format.substr(1, letter - 1)) + 2;
    std::tm fields = {};
    const std::time_t local = seconds_ + period_.offset;
    gmtime_r(&local, &fields);
    fields.tm_gmtoff = period_.offset;
    fields.tm_zone = period_.abbreviation;
    std::array<char, 256> text;
    const std::string directive(format.substr(0, letter + 1));
    out_.append(text.data(), std::strftime(text.data(), text.size(), directive.c_str(), &fields));
    return directive.size();
  }

  // `%s` with flags or a width. Returns their size.
  size_t PaddedSeconds(std::string_view flags) {
    const std::string digits = std::to_string(seconds_);
    const size_t start = std::min(flags.find_first_of("123456789"), flags.size());
    uint8_t width = 0;
    std::from_chars(flags.data() + start, flags.data() + flags.size(), width);
    const bool pads_with_zeros = flags.substr(0, start).find('0') != std::string_view::npos;
    out_.append(std::max<size_t>(width, digits.size()) - digits.size(), pads_with_zeros ? '0' : ' ')
        .append(digits);
    return flags.size();
  }

  void Offset(std::string_view separator) {
    const int64_t minutes = std::abs(period_.offset) / kSecondsPerMinute;
    out_ += period_.offset < 0 ? '-' : '+';
    Number(minutes / 60, 2);
    out_ += separator;
    Number(minutes % 60, 2);
  }

  bool Number(int64_t number, size_t digits) {
    std::array<char, 8> text;
    for (size_t i = digits; i-- > 0; number /= 10) text[i] = static_cast<char>('0' + number % 10);
    for (size_t i = 0; i < digits; ++i) out_ += text[i];
    return true;
  }

  bool Text(std::string_view text) {
    out_ += text;
    return true;
  }

  const int64_t seconds_;
  const int64_t micros_;
  const TimeZone::Period& period_;
  const int64_t days_;
  const int64_t clock_;  // Seconds since midnight.
  const Date date_;
  std::string& out_;
};

}  // namespace

bool AppendTime(uint64_t time, TimeZone& zone, std::string& out) {
  if (HasDate(time)) TimePrinter(time, zone, out).Default();
  return HasDate(time);
}

bool AppendRfc3339(uint64_t time, TimeZone& zone, std::string& out) {
  if (HasDate(time)) TimePrinter(time, zone, out).Rfc3339();
  return HasDate(time);
}

char* WriteUtcRfc3339(uint64_t time, char* out) {
  const auto seconds = static_cast<int64_t>(time / kMicrosPerSecond);
  out = WriteDateAndClock(DateFromDays(seconds / kSecondsPerDay), seconds % kSecondsPerDay,
                          static_cast<int64_t>(time % kMicrosPerSecond), out);
  *out = 'Z';
  return out + 1;
}

int64_t ResolutionOfTimeFormat(std::string_view format) {
  int64_t seconds = kSecondsPerMinute;
  for (size_t at = format.find('%'); at != std::string_view::npos && at + 1 < format.size();
       at = format.find('%', at + 2)) {
    const char letter = format[at + 1];
    if (letter == 'S' || letter == 'T') {
      seconds = 1;
    } else if (std::string_view("YymdejHIpMaAbBFDRuwUWVGz%").find(letter) ==
               std::string_view::npos) {
      return 0;
    }
  }
  return seconds * kMicrosPerSecond;
}

bool AppendFormattedTime(std::string_view format, uint64_t time, TimeZone& zone, std::string& out) {
  if (HasDate(time)) TimePrinter(time, zone, out).Format(format);
  return HasDate(time);
}

}  // namespace szl
