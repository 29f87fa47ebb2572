#include "codec/time/zone_names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace szl {
namespace {

constexpr int32_t kHour = 3600;
constexpr size_t kLongestName = 64;

// The abbreviations that are written and read with one meaning.
struct Abbreviation {
  std::string_view name;
  int32_t hours;
  std::string_view region;
};

constexpr auto kAbbreviations = std::to_array<Abbreviation>({
    {"ADT", -3, "America/Halifax"},
    {"EST", -5, "America/New_York"},
    {"EDT", -4, "America/New_York"},
    {"CST", -6, "America/Chicago"},
    {"CDT", -5, "America/Chicago"},
    {"MST", -7, "America/Denver"},
    {"MDT", -6, "America/Denver"},
    {"PST", -8, "America/Los_Angeles"},
    {"PDT", -7, "America/Los_Angeles"},
    {"AKST", -9, "America/Anchorage"},
    {"AKDT", -8, "America/Anchorage"},
    {"HST", -10, "Pacific/Honolulu"},
});

// Those that are read but not written. Each has just one meaning, and names a region as well.
struct ForeignAbbreviation {
  std::string_view name;
  int32_t minutes;
  std::string_view region;
};

constexpr auto kForeignAbbreviations = std::to_array<ForeignAbbreviation>({
    {"WET", 0, "WET"},
    {"WEST", 60, "WET"},
    {"CET", 60, "CET"},
    {"CEST", 120, "CET"},
    {"MET", 60, "MET"},
    {"MEST", 120, "MET"},
    {"EET", 120, "EET"},
    {"EEST", 180, "EET"},
    {"MSK", 180, "Europe/Moscow"},
    {"WAT", 60, "Africa/Lagos"},
    {"SAST", 120, "Africa/Johannesburg"},
    {"IDT", 180, "Asia/Jerusalem"},
    {"PKT", 300, "Asia/Karachi"},
    {"WIB", 420, "Asia/Jakarta"},
    {"WITA", 480, "Asia/Makassar"},
    {"WIT", 540, "Asia/Jayapura"},
    {"HKT", 480, "Asia/Hong_Kong"},
    {"SGT", 480, "Asia/Singapore"},
    {"KST", 540, "Asia/Seoul"},
    {"AWST", 480, "Australia/Perth"},
    {"ACST", 570, "Australia/Adelaide"},
    {"ACDT", 630, "Australia/Adelaide"},
    {"AEST", 600, "Australia/Sydney"},
    {"AEDT", 660, "Australia/Sydney"},
    {"NZST", 720, "Pacific/Auckland"},
    {"NZDT", 780, "Pacific/Auckland"},
    {"HDT", -540, "America/Adak"},
    {"NDT", -150, "America/St_Johns"},
    {"BRT", -180, "America/Sao_Paulo"},
});

// Other names for regions. Those of three letters are Java's, which the original took from ICU.
struct Alias {
  std::string_view name;
  std::string_view region;
  bool is_misleading = false;
};

constexpr auto kAliases = std::to_array<Alias>({
    {"EST5EDT", "America/New_York"},
    {"CST6CDT", "America/Chicago"},
    {"MST7MDT", "America/Denver"},
    {"PST8PDT", "America/Los_Angeles"},
    {"ACT", "Australia/Darwin", true},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo", true},
    {"AST", "America/Anchorage", true},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka", true},
    {"CAT", "Africa/Maputo"},
    {"CNT", "America/St_Johns"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Nairobi"},
    {"ECT", "Europe/Paris", true},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland", true},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"SST", "Pacific/Guadalcanal", true},
    {"VST", "Asia/Ho_Chi_Minh"},
});

template <class Table>
const Table::value_type* FindByName(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Table::value_type::name);
  return found == table.end() ? nullptr : &*found;
}

ZoneMeaning Fixed(std::string label, int32_t offset) {
  return {.label = std::move(label), .offset = offset};
}

// +h, +hh, +hmm, +hhmm, +h:mm or +hh:mm.
std::optional<int32_t> ParseOffset(std::string_view text) {
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  std::string digits(text.substr(1));
  if (digits.size() >= 4 && digits[digits.size() - 3] == ':') digits.erase(digits.size() - 3, 1);
  int32_t number = 0;
  if (digits.size() > 4 || !std::ranges::all_of(digits, absl::ascii_isdigit) ||
      !absl::SimpleAtoi(digits, &number)) {
    return std::nullopt;
  }
  if (digits.size() <= 2) number *= 100;
  if (number / 100 > 23 || number % 100 > 59) return std::nullopt;
  return (text[0] == '-' ? -1 : 1) * (number / 100 * kHour + number % 100 * 60);
}

std::string PaddedLabel(int32_t offset) {
  if (offset == 0) return "GMT";
  const int32_t minutes = std::abs(offset) / 60;
  return fmt::format("GMT{}{:02}:{:02}", offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

// With the signs of RFC 822, which are the reverse of the military's.
std::optional<ZoneMeaning> LetterZone(char letter) {
  constexpr std::string_view kWestToEast = "MLKIHGFEDCBAZNOPQRSTUVWXY";
  const size_t index = kWestToEast.find(letter);
  if (index == std::string_view::npos) return std::nullopt;
  return Fixed(letter == 'Z' ? "GMT" : std::string(1, letter),
               (static_cast<int32_t>(index) - 12) * kHour);
}

// The database is a folder, so anything else could name a file that is no part of it.
bool IsRegionName(std::string_view name) {
  return absl::ascii_isupper(name[0]) &&
         std::ranges::all_of(name,
                             [](char c) {
                               return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '-' ||
                                      c == '+';
                             }) &&
         name.find("//") == std::string_view::npos;
}

}  // namespace

std::optional<ZoneMeaning> InterpretZoneName(std::string_view name) {
  if (name.empty() || name.size() > kLongestName) return std::nullopt;
  std::string upper(name);
  absl::AsciiStrToUpper(&upper);
  if (upper.size() == 1) return LetterZone(upper[0]);
  if (upper == "UT" || upper == "GMT") return Fixed("GMT", 0);
  if (upper == "UTC") return Fixed("UTC", 0);
  if (const auto offset = ParseOffset(name)) return Fixed(PaddedLabel(*offset), *offset);
  if (upper.starts_with("GMT") || upper.starts_with("UTC")) {
    if (const auto offset = ParseOffset(name.substr(3)))
      return Fixed(ZoneLabel("", *offset), *offset);
  }
  if (const Abbreviation* known = FindByName(kAbbreviations, upper)) {
    return ZoneMeaning{.region = std::string(known->region), .offset = known->hours * kHour};
  }
  if (const ForeignAbbreviation* known = FindByName(kForeignAbbreviations, upper)) {
    return ZoneMeaning{.region = std::string(known->region), .offset = known->minutes * 60};
  }
  if (const Alias* alias = FindByName(kAliases, upper)) name = alias->region;
  if (!IsRegionName(name)) return std::nullopt;
  return ZoneMeaning{.region = std::string(name)};
}

bool IsMisleadingZoneName(std::string_view name) {
  return std::ranges::any_of(kAliases, [&](const Alias& alias) {
    return alias.is_misleading && absl::EqualsIgnoreCase({name.data(), name.size()},
                                                         {alias.name.data(), alias.name.size()});
  });
}

bool IsZoneAbbreviation(std::string_view word) {
  return word == "UTC" || word == "GMT" || word == "JST" || word == "IST" ||
         FindByName(kAbbreviations, word) != nullptr ||
         FindByName(kForeignAbbreviations, word) != nullptr || IsMisleadingZoneName(word);
}

std::string ZoneLabel(std::string_view abbreviation, int32_t offset) {
  const Abbreviation* known = FindByName(kAbbreviations, abbreviation);
  if ((known != nullptr && known->hours * kHour == offset) || abbreviation == "UTC" ||
      (abbreviation == "AST" && offset == -4 * kHour)) {
    return std::string(abbreviation);
  }
  if (offset == 0) return "GMT";
  const int32_t minutes = std::abs(offset) / 60;
  const std::string hours = fmt::format("GMT{}{}", offset < 0 ? '-' : '+', minutes / 60);
  return minutes % 60 == 0 ? hours : fmt::format("{}:{:02}", hours, minutes % 60);
}

}  // namespace szl
