#pragma once

#include "codec/time/zone.h"
#include "intrinsics/call_site.h"
#include "runtime/routine.h"

namespace szl {

// time(s [, zone]) and string(t [, zone]), where the zone is a string.
Routine BindStringToTime(const CallSite& site);
Routine BindTimeToString(const CallSite& site);

// The start of the period that holds a time: bucket(t, step [, zone]).
Routine BindTimeBucket(const CallSite& site);

// The zone of one call site. A constant one is found once, and remembers its latest period.
class ZoneArgument {
 public:
  ZoneArgument(const CallSite& site, size_t index);

  // Null, with the cause set, if there is no such zone.
  TimeZone* Get(Context& context, const Value* args) {
    return is_settled_ ? &zone_ : Find(context, args[index_].text());
  }

 private:
  TimeZone* Find(Context& context, std::string_view name);

  size_t index_;
  TimeZone zone_;
  bool is_settled_ = true;
};

// Each sets the cause, and returns false.
bool HasNoDate(Context& context, uint64_t time);
bool BlameTimeText(Context& context, std::string_view text);

// The zone of a call that names none, and of `%t`.
TimeZone DefaultZone(const LibraryOptions& options);

}  // namespace szl
