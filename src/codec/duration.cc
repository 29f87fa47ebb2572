#include "codec/duration.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "runtime/number.h"

namespace szl {
namespace {

constexpr int64_t kNanosPerMinute = 60 * kNanosPerSecond;
constexpr int64_t kNanosPerHour = 60 * kNanosPerMinute;

struct DurationUnit {
  int64_t nanos;
  std::array<std::string_view, 5> names;  // The first is the one that is printed.
};

constexpr std::array<DurationUnit, 7> kDurationUnits = {{
    {kNanosPerDay, {"d", "day", "days"}},
    {kNanosPerHour, {"h", "hr", "hrs", "hour", "hours"}},
    {kNanosPerMinute, {"m", "min", "mins", "minute", "minutes"}},
    {kNanosPerSecond, {"s", "sec", "secs", "second", "seconds"}},
    {1'000'000, {"ms", "msec", "millisecond", "milliseconds"}},
    {1000, {"us", "\u00b5s", "\u03bcs", "microsecond", "microseconds"}},
    {1, {"ns", "nsec", "nanosecond", "nanoseconds"}},
}};

// Reads the text after a duration's sign.
class DurationScanner {
 public:
  explicit DurationScanner(std::string_view text) : rest_(text) {}

  std::optional<Int128> AmountsWithUnits() {
    Int128 total = 0;
    do {
      const Amount amount = TakeAmount();
      Take(' ');
      const std::string_view name = TakeWhile([](char c) { return c >= 'a' || c < 0; });
      const auto* unit = std::ranges::find_if(kDurationUnits, [&](const DurationUnit& known) {
        return std::ranges::find(known.names, name) != known.names.end();
      });
      if (!amount.is_valid() || name.empty() || unit == kDurationUnits.end()) return std::nullopt;
      total += amount.In(unit->nanos);
      if (total > UINT64_MAX) return std::nullopt;
      Take(' ');
    } while (!rest_.empty());
    return total;
  }

  // "2 days 03:04:05" as pandas and PostgreSQL write, or "2 days, 3:04:05" as Python does.
  std::optional<Int128> DaysAndClock() {
    const Amount days = TakeAmount();
    if (!days.is_valid() || !rest_.starts_with(" day")) return std::nullopt;
    rest_.remove_prefix(std::string_view(" day").size());
    Take('s');
    Take(',');
    const std::optional<Int128> clock = Take(' ') ? Clock() : std::nullopt;
    return clock ? std::optional(days.In(kNanosPerDay) + *clock) : std::nullopt;
  }

  std::optional<Int128> Clock() {
    Int128 total = 0;
    for (const int64_t unit : {kNanosPerHour, kNanosPerMinute, kNanosPerSecond}) {
      const bool is_first = unit == kNanosPerHour;
      if (!is_first && !Take(':')) return std::nullopt;
      const Amount amount = TakeAmount();
      if (!amount.is_valid() || (unit != kNanosPerSecond && !amount.fraction.empty()) ||
          (!is_first && (amount.whole.size() != 2 || amount.whole[0] > '5'))) {
        return std::nullopt;
      }
      total += amount.In(unit);
    }
    return rest_.empty() ? std::optional(total) : std::nullopt;
  }

 private:
  struct Amount {
    static constexpr size_t kMaxDigits = 19;

    bool is_valid() const {
      return whole.size() <= kMaxDigits && !(whole.empty() && fraction.empty());
    }

    Int128 In(int64_t unit) const {
      Int128 count = 0;
      for (const char digit : whole) count = count * 10 + (digit - '0');
      int64_t part = 0;
      for (auto digit = fraction.rbegin(); digit != fraction.rend(); ++digit) {
        part = (part + (*digit - '0') * unit) / 10;
      }
      return count * unit + part;
    }

    std::string_view whole;
    std::string_view fraction;
  };

  bool Take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view TakeWhile(auto test) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, test));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  Amount TakeAmount() {
    Amount amount{.whole = TakeWhile(absl::ascii_isdigit)};
    if (Take('.')) amount.fraction = TakeWhile(absl::ascii_isdigit);
    return amount;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<int64_t> ReadDuration(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  std::optional<Int128> size = DurationScanner(text).AmountsWithUnits();
  if (!size) size = DurationScanner(text).Clock();
  // Writers disagree on whether a sign before the days applies to the clock too.
  if (!size && !is_negative) size = DurationScanner(text).DaysAndClock();
  if (!size || *size > Int128{INT64_MAX} + int{is_negative}) return std::nullopt;
  return static_cast<int64_t>(is_negative ? -*size : *size);
}

void AppendSeconds(int64_t nanos, std::string& out) {
  const auto size = static_cast<uint64_t>(nanos < 0 ? -Int128{nanos} : nanos);
  if (nanos < 0) out += '-';
  out += fmt::format_int(size / kNanosPerSecond).c_str();
  if (size % kNanosPerSecond == 0) return;
  fmt::format_to(std::back_inserter(out), ".{:09}", size % kNanosPerSecond);
  out.resize(out.find_last_not_of('0') + 1);
}

void AppendDuration(int64_t nanos, std::string& out) {
  if (nanos < 0) out += '-';
  const uint64_t size = nanos < 0 ? 0 - static_cast<uint64_t>(nanos) : nanos;
  if (size == 0) out += "0s";
  uint64_t rest = size;
  for (const DurationUnit& unit : kDurationUnits) {
    const auto length = static_cast<uint64_t>(unit.nanos);
    // Seconds, or the largest smaller unit that fits, take all the rest as a fraction.
    const bool is_last = unit.nanos <= kNanosPerSecond && size >= length;
    if (rest == 0 || (rest < length && !is_last)) continue;
    fmt::format_to(std::back_inserter(out), "{}", rest / length);
    rest %= length;
    if (is_last && rest != 0) out += '.';
    for (; is_last && rest != 0; rest = rest * 10 % length) {
      out += static_cast<char>('0' + rest * 10 / length);
    }
    out += unit.names[0];
  }
}

}  // namespace szl
