#include "codec/time_scanner.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "codec/time_zone_names.h"

namespace szl {
namespace {

// Whatever else an abbreviation may mean, a user who gives the zone that uses it means that one.
std::optional<int64_t> OffsetInOwnZone(std::string_view name, int64_t local, TimeZone& zone) {
  for (const bool earlier : {true, false}) {
    const TimeZone::Period& period = zone.At(zone.FromLocal(local, earlier));
    if (name == period.abbreviation) return period.offset;
  }
  return std::nullopt;
}

std::optional<int64_t> FromNamedZone(std::string_view name, int64_t local, TimeZone zone) {
  if (const std::optional<int64_t> offset = OffsetInOwnZone(name, local, zone)) {
    return local - *offset;
  }
  TimeZone* named = TimeZone::FindCached(name);
  if (named == nullptr || IsMisleadingZoneName(name)) return std::nullopt;
  return named->FromWritten(local);
}

}  // namespace

std::optional<uint64_t> WrittenTime::Resolve(TimeZone& zone) const {
  // A leap second is taken for the second after it.
  if (!Exists(date) || hour > 23 || minute > 59 || second > 60) return std::nullopt;
  const int64_t local = DaysFromDate(date) * kSecondsPerDay + hour * kSecondsPerHour +
                        minute * kSecondsPerMinute + second;
  if (offset) return TimeFromSeconds(local - *offset, micros);
  if (zone_name.empty()) return TimeFromSeconds(zone.FromWritten(local), micros);
  const std::optional<int64_t> seconds = FromNamedZone(zone_name, local, zone);
  return seconds ? TimeFromSeconds(*seconds, micros) : std::nullopt;
}

std::string_view TimeScanner::ZoneName() {
  const char* const start = next_;
  const auto is_part = [](char c) {
    return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '+' || c == '-';
  };
  // A colon belongs to it only as in GMT+5:30.
  while (is_part(Peek()) || (Peek() == ':' && end_ - next_ > 1 && DigitValue(next_[1]) < 10))
    ++next_;
  return {start, next_};
}

bool TimeScanner::Name(std::span<const std::string_view> names, int64_t& number) {
  const auto starts_with = [&](std::string_view name) {
    return end_ - next_ >= std::ssize(name) &&
           std::equal(name.begin(), name.end(), next_,
                      [](char a, char b) { return (a | 0x20) == (b | 0x20); });
  };
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view brief = names[i].substr(0, 3);
    if (!starts_with(brief)) continue;
    next_ += starts_with(names[i]) ? names[i].size() : brief.size();
    number = static_cast<int64_t>(i) + 1;
    return true;
  }
  return false;
}

}  // namespace szl
