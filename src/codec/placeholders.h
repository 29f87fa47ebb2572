// The texts that programs write where they have no value. The list is the same in every format.
#pragma once

#include <algorithm>
#include <string_view>

namespace szl {

// What PostgreSQL, MySQL, Hive and ClickHouse write for a null. No one means it as text, so a cell
// that holds it is absent whatever its type.
inline constexpr std::string_view kDatabaseNull = "\\N";

// Whether `text` means "none" where a number, time, duration or bool is wanted. Where text is
// wanted it stays a value: `NA` is Namibia, and `-` a minus sign. Case does not matter.
constexpr bool IsPlaceholder(std::string_view text) {
  constexpr std::string_view kPlaceholders[] = {"",      "-",    "\\n",  "#n/a",  "<na>",
                                                "<nil>", "n/a",  "na",   "nan",   "nat",
                                                "nil",   "none", "null", "(null)"};
  constexpr auto kLower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::any_of(kPlaceholders, [&](std::string_view placeholder) {
    return std::ranges::equal(text, placeholder, {}, kLower);
  });
}

}  // namespace szl
