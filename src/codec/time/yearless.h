// Stamps that name no year, as syslog's "Oct  1 22:14:15" does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "codec/time/zone.h"

namespace szl {

// The size of the stamp that starts `text`, or 0. It may have a fraction. Some routers also put a
// weekday before it, or a year after it.
size_t SizeOfYearlessStamp(std::string_view text);

// For text that is all such a stamp. `written` is as below.
std::optional<uint64_t> ParseYearlessTime(std::string_view text, int64_t written, TimeZone& zone);

// The latest such time that is not after `written`, with two days to spare for zones and clocks.
// `seconds` are of the day, and `written` is in seconds since 1970.
std::optional<uint64_t> LatestTimeBefore(int64_t month, int64_t day, int64_t seconds,
                                         int64_t micros, int64_t written, TimeZone& zone);

}  // namespace szl
