#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

namespace szl {

// The default zone of the original's command line and classes. Elsewhere it is UTC.
inline constexpr std::string_view kOriginalTimeZone = "PST8PDT";

// The zone's name, if there is such a zone and the name has no rival meaning. "local" becomes the
// name of the machine's.
Result<std::string> ResolveZone(std::string_view name);

// Whether two names, such as "UTC" and "GMT", are of zones whose clocks always agree.
bool IsSameZone(std::string_view a, std::string_view b);

// Says whether some zones have been consulted, and so may have decided a result.
struct ZoneUse {
  std::atomic<bool> has_decided = false;
};

// A zone's rules, and the stretch of time last asked about: a log's times cluster, so nearly every
// question is answered by two comparisons. It is cheap to copy, and each thread needs its own.
//
// `seconds` count from the start of 1970 in UTC. `local` counts the same way on the zone's clocks.
class TimeZone {
 public:
  // A stretch of time in which the clocks do not change.
  struct Period {
    int64_t begin = 0;
    int64_t end = 0;
    int32_t offset = 0;             // Seconds east of Greenwich.
    const char* abbreviation = "";  // "CEST"
    const char* label = "";  // "GMT+2", as string(time) has it: unlike the above, never ambiguous.
  };

  // Takes a name of the tz database, an RFC 822 name such as "EST" or "Z", or an offset such as
  // "+0530" or "GMT-08:00". Any thread may call it.
  static std::optional<TimeZone> Find(std::string_view name);
  static TimeZone Utc();
  // Stands in for a zone that the database lacks. To ask it anything is a FatalError.
  static TimeZone Missing();

  // From now on it tells `use`, which must outlive it and its copies.
  void Watch(ZoneUse* use) { use_ = use; }

  // Find, for names that come from data. The zone is this thread's, until it next calls this.
  static TimeZone* FindCached(std::string_view name);

  const Period& At(int64_t seconds) {
    if (seconds < period_.begin || seconds >= period_.end) [[unlikely]]
      LookUp(seconds);
    return period_;
  }

  int64_t ToLocal(int64_t seconds) { return seconds + At(seconds).offset; }

  // A reading that the clocks skipped is taken as if they had not changed yet. One that they showed
  // twice is the later, unless `earlier`.
  int64_t FromLocal(int64_t local, bool earlier = false) {
    const int64_t seconds = local - period_.offset;
    const bool far_from_change =
        seconds >= period_.begin + kLargestChange && seconds < period_.end - kLargestChange;
    return far_from_change ? seconds : Resolve(local, earlier);
  }

  // The same, keeping to `offset` if the clocks showed that reading with it.
  int64_t FromLocalPreferring(int64_t local, int32_t offset) {
    return At(local - offset).offset == offset ? local - offset : FromLocal(local);
  }

  // The same for a written time, where a name such as "PST" means its own offset all year.
  int64_t FromWritten(int64_t local);

  struct Rules;

 private:
  friend bool IsSameZone(std::string_view a, std::string_view b);

  static constexpr int64_t kLargestChange = 86'400;

  explicit TimeZone(const Rules& rules) : rules_(&rules) {}
  void LookUp(int64_t seconds);
  int64_t Resolve(int64_t local, bool earlier);

  const Rules* rules_;  // Never freed.
  Period period_;
  ZoneUse* use_ = nullptr;
};

}  // namespace szl
