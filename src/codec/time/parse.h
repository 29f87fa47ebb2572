// Text to times. Each function gives nothing for text that it cannot read, a date that does not
// exist, or a time before 1970. `zone` is for text that names none.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/status.h"
#include "codec/time/zone.h"

namespace szl {

// RFC 3339, and ISO 8601's other ways to write a calendar date with or without a time of day.
std::optional<uint64_t> ParseRfc3339(std::string_view text, TimeZone& zone);

// The language's time(string) and T"...": RFC 3339, Apache's "05/Nov/2023:01:30:00 -0400", the
// forms of date(1) and of mail headers, and everyday ones that have only one reading.
std::optional<uint64_t> ParseTime(std::string_view text, TimeZone& zone);

// A field's text in any format: what ParseTime reads, or a number since 1970 whose size shows its
// unit and that could not as well be a date.
std::optional<uint64_t> ParseAnyTime(std::string_view text, TimeZone& zone);

// For text that ParseTime refused: whether that is because it is before 1970.
bool IsTooEarlyTime(std::string_view text);

// For the same: the microseconds, below zero, of an ISO 8601 or everyday time before 1970.
std::optional<int64_t> ParseEarlyTime(std::string_view text, TimeZone& zone);

// For the same: whether that is because of the name of its zone.
bool HasUnknownZone(std::string_view text);

// The language's parsetime(). The format is strptime's, and must match all of the text.
std::optional<uint64_t> ParseFormattedTime(std::string_view format, std::string_view text,
                                           TimeZone& zone);

// Names a directive that ParseFormattedTime does not know.
Status CheckTimeFormat(std::string_view format);

}  // namespace szl
