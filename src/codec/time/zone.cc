#include "codec/time/zone.h"

#include <absl/time/time.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "codec/time/zone_names.h"
#include "os/process.h"
#include "runtime/fatal.h"

namespace szl {
namespace {

constexpr int64_t kDistantPast = INT64_MIN / 2;
constexpr int64_t kDistantFuture = INT64_MAX / 2;

// Periods are listed up to 2100. A time after that is looked up by itself.
constexpr int64_t kListedUntil = 4'102'444'800;

constexpr size_t kMaxCachedNames = 1024;

// The same address for the same text, for ever.
const char* Intern(std::string text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return texts.insert(std::move(text)).first->c_str();
}

TimeZone::Period SecondAt(const absl::TimeZone& region, int64_t seconds) {
  const absl::TimeZone::CivilInfo info = region.At(absl::FromUnixSeconds(seconds));
  return {.begin = seconds,
          .end = seconds + 1,
          .offset = info.offset,
          .abbreviation = info.zone_abbr,
          .label = Intern(ZoneLabel(info.zone_abbr, info.offset))};
}

std::vector<TimeZone::Period> ListPeriods(const absl::TimeZone& region) {
  std::vector<TimeZone::Period> periods;
  for (int64_t seconds = 0; seconds < kListedUntil; seconds = periods.back().end) {
    TimeZone::Period& period = periods.emplace_back(SecondAt(region, seconds));
    absl::TimeZone::CivilTransition change;
    period.end = region.NextTransition(absl::FromUnixSeconds(seconds), &change)
                     ? change.from - absl::CivilSecond(1970) - period.offset
                     : kDistantFuture;
  }
  periods.front().begin = kDistantPast;
  return periods;
}

}  // namespace

struct TimeZone::Rules {
  absl::TimeZone region;
  std::vector<Period> periods;  // In order, with no gaps.
  std::optional<int32_t> written_offset;
};

namespace {

// The system's database comes first, since it is kept up to date. An installation has a copy for
// machines that have none.
bool LoadRegion(const std::string& name, absl::TimeZone& region) {
  return absl::LoadTimeZone(name, &region) ||
         absl::LoadTimeZone(InstalledPath("share/szl/zoneinfo/" + name), &region);
}

// POSIX counts hours west of Greenwich, so that TZ=JST-9 is nine hours ahead. Any other value of TZ
// is returned as it is.
std::string FromPosixOffset(const std::string& name) {
  const size_t sign =
      name.starts_with('<') ? name.find('>') + 1 : name.find_first_of("+-0123456789");
  if (sign < 3 || sign >= name.size() || name.find('/') != std::string::npos) return name;
  const std::string hours = name.substr(name[sign] == '+' || name[sign] == '-' ? sign + 1 : sign);
  if (hours.find_first_not_of("0123456789:") != std::string::npos) return name;
  return (name[sign] == '-' ? "GMT+" : "GMT-") + hours;
}

std::string NameOfLocalZone() {
  const char* const variable = std::getenv("TZ");
  std::string name = variable == nullptr ? "/etc/localtime" : variable;
  if (name.starts_with(':')) name.erase(0, 1);
  if (!name.starts_with('/')) return name.empty() ? "UTC" : FromPosixOffset(name);
  std::error_code absent;
  const std::string path = std::filesystem::canonical(name, absent);
  constexpr std::string_view kFolder = "zoneinfo/";
  const size_t folder = path.rfind(kFolder);
  return absent ? "UTC" : folder == std::string::npos ? path : path.substr(folder + kFolder.size());
}

// Null if the database has no such region.
std::unique_ptr<TimeZone::Rules> LoadRules(const ZoneMeaning& meaning) {
  auto rules = std::make_unique<TimeZone::Rules>();
  rules->written_offset = meaning.offset;
  if (meaning.region.empty()) {
    const char* label = Intern(meaning.label);
    rules->periods = {{kDistantPast, kDistantFuture, meaning.offset.value_or(0), label, label}};
  } else {
    if (!LoadRegion(meaning.region, rules->region)) return nullptr;
    rules->periods = ListPeriods(rules->region);
  }
  return rules;
}

}  // namespace

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  const std::optional<ZoneMeaning> meaning = InterpretZoneName(name);
  if (!meaning) return std::nullopt;

  static std::mutex mutex;
  static auto& loaded = *new std::map<ZoneMeaning, std::unique_ptr<Rules>>;
  const std::scoped_lock lock(mutex);
  auto found = loaded.find(*meaning);
  if (found == loaded.end()) {
    std::unique_ptr<Rules> rules = LoadRules(*meaning);
    if (rules == nullptr) return std::nullopt;
    found = loaded.emplace(*meaning, std::move(rules)).first;
  }
  return TimeZone(*found->second);
}

Result<std::string> ResolveZone(std::string_view name) {
  std::string resolved = name == "local" ? NameOfLocalZone() : std::string(name);
  if (IsMisleadingZoneName(resolved)) {
    return Error("the zone '{}' is ambiguous; use a name such as Europe/London, or an offset",
                 resolved);
  }
  if (resolved == kOriginalTimeZone || TimeZone::Find(resolved)) return resolved;
  if (!TimeZone::Find(kOriginalTimeZone))
    return Error("the zone '{}' needs the time-zone database; install tzdata", resolved);
  return Error("unknown zone '{}'; use a name such as UTC or Europe/Paris", resolved);
}

bool IsSameZone(std::string_view a, std::string_view b) {
  if (a == b) return true;
  const std::optional<TimeZone> first = TimeZone::Find(a);
  const std::optional<TimeZone> second = TimeZone::Find(b);
  if (!first || !second) return false;
  const TimeZone::Rules& one = *first->rules_;
  const TimeZone::Rules& other = *second->rules_;
  const auto clocks = [](const TimeZone::Period& period) {
    return std::pair(period.end, period.offset);
  };
  return std::ranges::equal(one.periods, other.periods, {}, clocks, clocks) &&
         (one.periods.size() == 1 || one.written_offset == other.written_offset);
}

TimeZone TimeZone::Missing() {
  static const Rules& rules = *new Rules;
  return TimeZone(rules);
}

TimeZone TimeZone::Utc() {
  static const Rules& rules = *LoadRules({.label = "UTC", .offset = 0}).release();
  return TimeZone(rules);
}

TimeZone* TimeZone::FindCached(std::string_view name) {
  thread_local std::map<std::string, std::optional<TimeZone>, std::less<>> cache;
  auto found = cache.find(name);
  if (found == cache.end()) {
    if (!InterpretZoneName(name)) return nullptr;
    if (cache.size() == kMaxCachedNames) cache.clear();
    found = cache.emplace(name, Find(name)).first;
  }
  std::optional<TimeZone>& zone = found->second;
  return zone ? &*zone : nullptr;
}

int64_t TimeZone::FromWritten(int64_t local) {
  if (use_ != nullptr) std::exchange(use_, nullptr)->has_decided = true;
  return rules_->written_offset ? local - *rules_->written_offset : FromLocal(local);
}

void TimeZone::LookUp(int64_t seconds) {
  if (rules_->periods.empty())
    throw FatalError{"there is no time-zone database; install tzdata, or give --timezone=UTC"};
  if (use_ != nullptr) use_->has_decided = true;
  const auto found = std::ranges::upper_bound(rules_->periods, seconds, {}, &Period::end);
  period_ = found != rules_->periods.end() ? *found : SecondAt(rules_->region, seconds);
}

// No zone changes twice within two days, so the offsets a day to each side are the only candidates.
int64_t TimeZone::Resolve(int64_t local, bool earlier) {
  const int32_t before = At(local - kLargestChange).offset;
  const int32_t after = At(local + kLargestChange).offset;
  const bool fits_after = At(local - after).offset == after;
  const bool fits_before = At(local - before).offset == before;
  return local - (fits_after && !(fits_before && earlier) ? after : before);
}

}  // namespace szl
