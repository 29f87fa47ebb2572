#include "driver/option_table.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include <cerrno>
#include <cstdlib>

namespace szl {
namespace {

// Decimal even after a leading zero, or hexadecimal after 0x. `convert` is strtoll or strtoull.
template <class Integer>
Status ParseInteger(std::string_view text, auto convert, std::optional<Integer>& option) {
  const std::string digits(text);
  char* end = nullptr;
  errno = 0;
  option = convert(digits.c_str(), &end, text.starts_with("0x") ? 16 : 10);
  return errno != 0 || digits.empty() || *end != '\0' ? Error("an integer") : Status();
}

}  // namespace

Status ParseOption(std::string_view text, bool& option) {
  if (text != "true" && text != "false") return Error("true or false");
  option = text == "true";
  return {};
}

Status ParseOption(std::string_view text, NativeMode& option) {
  if (text == "always") {
    option = NativeMode::kAlways;
    return {};
  }
  bool is_allowed = false;
  if (!ParseOption(text, is_allowed).ok()) return Error("always, true or false");
  option = is_allowed ? NativeMode::kAuto : NativeMode::kNever;
  return {};
}

Status ParseOption(std::string_view text, OptionTypes::Text& option) {
  option = text;
  return text.empty() ? Error("a value") : Status();
}

Status ParseOption(std::string_view text, OptionTypes::OptionalText& option) {
  option = text;
  return {};
}

Status ParseOption(std::string_view text, OptionTypes::OptionalInt& option) {
  return ParseInteger(text, std::strtoll, option);
}

Status ParseOption(std::string_view text, OptionTypes::Seed& option) {
  return ParseInteger(text, std::strtoull, option);
}

Status ParseOption(std::string_view text, OptionTypes::Period& option) {
  constexpr absl::Duration kDay = absl::Hours(24);
  absl::Duration period;
  if (int64_t days = 0; text.ends_with('d') &&
                        absl::SimpleAtoi(std::string(text.substr(0, text.size() - 1)), &days)) {
    period = days * kDay;
  } else if (!absl::ParseDuration(std::string(text), &period)) {
    period = absl::ZeroDuration();
  }
  if (period < absl::Milliseconds(1) || period > 3650 * kDay)
    return Error("a period such as 500ms, 2s or 5m");
  option = absl::ToChronoMilliseconds(period);
  return {};
}

Status ParseOption(std::string_view text, OptionTypes::List& option) {
  option.emplace_back(text);
  return {};
}

Status ParseOption(std::string_view text, OptionTypes::CommaList& option) {
  for (const auto item : absl::StrSplit(std::string(text), ',', absl::SkipEmpty()))
    option.emplace_back(item);
  return {};
}

Status ParseOption(std::string_view text, OptionTypes::MemoryLimit& option) {
  constexpr int64_t kMostMegabytes = int64_t{1} << 40;
  OptionTypes::OptionalInt megabytes;
  if (!ParseOption(text, megabytes).ok() || *megabytes < -1 || *megabytes > kMostMegabytes)
    return Error("a number of megabytes, or -1 for no limit");
  option.bytes = static_cast<size_t>(*megabytes == -1 ? kMostMegabytes : *megabytes) << 20;
  return {};
}

Status CheckRange(std::string_view name, OptionTypes::OptionalInt value, int64_t least,
                  int64_t most) {
  if (!value || (*value >= least && *value <= most)) return {};
  if (*value < least) return Error("--{} must be at least {}, not {}", name, least, *value);
  return Error("--{} must be at most {}, not {}", name, most, *value);
}

Status CheckConflicts(std::initializer_list<OptionConflict> conflicts) {
  for (const auto& [is_found, first, second] : conflicts) {
    if (is_found) return Error("{} and {} cannot be used together", first, second);
  }
  return {};
}

}  // namespace szl
