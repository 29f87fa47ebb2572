// Times to text. Each function appends to `out`, or returns false if the time has no date.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "codec/time/zone.h"

namespace szl {

// The language's string(time): "Fri Apr 18 17:59:44 PDT 2003".
[[nodiscard]] bool AppendTime(uint64_t time, TimeZone& zone, std::string& out);

// "2003-04-18T17:59:44.250-07:00", with a fraction of 0, 3 or 6 digits and Z for no offset.
[[nodiscard]] bool AppendRfc3339(uint64_t time, TimeZone& zone, std::string& out);

// The same in UTC, of a time that has a date. Returns the end of the text.
inline constexpr size_t kRfc3339Room = 32;
char* WriteUtcRfc3339(uint64_t time, char* out);

// As strftime in the C locale, with %f for microseconds.
[[nodiscard]] bool AppendFormattedTime(std::string_view format, uint64_t time, TimeZone& zone,
                                       std::string& out);

// The smallest unit that the format shows, in microseconds: a minute or a second. It is 0 if the
// format may show anything but the local time to that unit, and the offset.
int64_t ResolutionOfTimeFormat(std::string_view format);

}  // namespace szl
