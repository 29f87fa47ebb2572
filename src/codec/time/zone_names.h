// What the names of zones mean, apart from those of the tz database.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace szl {

// Either a zone of the tz database or a fixed offset.
struct ZoneMeaning {
  std::string region;
  std::string label;  // Of a fixed offset.
  // The offset of a time written with this name, whatever the season.
  std::optional<int32_t> offset;

  auto operator<=>(const ZoneMeaning&) const = default;
};

// Nothing for a name that cannot be a zone's. Whether a region exists is for the database to say.
std::optional<ZoneMeaning> InterpretZoneName(std::string_view name);

// Whether it names one zone to a program and is printed by date(1) for another: to the language,
// "BST" is Bangladesh.
bool IsMisleadingZoneName(std::string_view name);

// Whether a word in capitals is one by which date(1) names a zone, such as "UTC" or "CEST".
bool IsZoneAbbreviation(std::string_view word);

// How string(time) names a period that the database calls `abbreviation`.
std::string ZoneLabel(std::string_view abbreviation, int32_t offset);

}  // namespace szl
