#include "formats/scalars.h"

#include <absl/strings/numbers.h>
#include <fast_float/fast_float.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <type_traits>

#include "base/assert.h"
#include "codec/decimal.h"
#include "codec/duration.h"
#include "codec/time/parse.h"

namespace szl {
namespace {

std::string_view WithoutPlus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

// Spreadsheets and data frames write whole numbers as 12.0 or 12.00. In 12.000 the point may be
// marking thousands.
template <class Integer>
std::optional<uint64_t> ParseCellInteger(std::string_view text) {
  if (uint64_t word = 0; std::is_signed_v<Integer> && ReadPlainDecimal(text, word)) return word;
  text = WithoutPlus(text);
  Integer value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  const std::string_view rest(stop, text.end());
  if (error != std::errc() || !(rest.empty() || rest == ".0" || rest == ".00")) return std::nullopt;
  return value;
}

std::optional<uint64_t> ParseFloat(std::string_view text) {
  text = WithoutPlus(text);
  double value = 0;
  const auto [stop, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || stop != text.end()) return std::nullopt;
  const bool overflowed = std::isinf(value) && text.find_first_of("iI") == std::string_view::npos;
  return overflowed ? std::nullopt : std::optional(std::bit_cast<uint64_t>(value));
}

// In decimal, or as szl prints one.
std::optional<uint64_t> ParseFingerprint(std::string_view text) {
  if (text.ends_with('P')) text.remove_suffix(1);
  if (!text.starts_with("0x")) return ParseCellInteger<uint64_t>(text);
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin() + 2, text.end(), value, 16);
  return error == std::errc() && stop == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<uint64_t> ParseBool(std::string_view text) {
  bool value = false;
  if (!absl::SimpleAtob({text.data(), text.size()}, &value)) return std::nullopt;
  return value ? 1 : 0;
}

}  // namespace

std::optional<uint64_t> ParseScalar(Kind kind, std::string_view text, TimeZone& zone) {
  switch (kind) {
    case Kind::kInt:
      return ParseCellInteger<int64_t>(text);
    case Kind::kUint:
      return ParseCellInteger<uint64_t>(text);
    case Kind::kFloat:
      return ParseFloat(text);
    case Kind::kFingerprint:
      return ParseFingerprint(text);
    case Kind::kBool:
      return ParseBool(text);
    case Kind::kDuration:
      return ReadDuration(text);
    case Kind::kTime:
      return ParseAnyTime(text, zone);
    default:
      SZL_UNREACHABLE();
  }
}

}  // namespace szl
