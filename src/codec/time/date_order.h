#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace szl {

// The ways to read a date such as 03/04/05. A set of them is their bits together.
enum DateOrder : uint8_t {
  kYearFirst = 1,
  kDayFirst = 2,
  kMonthFirst = 4,
  kAnyDateOrder = kYearFirst | kDayFirst | kMonthFirst,
};

// As --date_order spells it.
constexpr std::string_view NameOfDateOrder(DateOrder order) {
  return order == kYearFirst ? "ymd" : order == kDayFirst ? "dmy" : "mdy";
}

constexpr std::optional<DateOrder> FindDateOrder(std::string_view name) {
  for (const DateOrder order : {kYearFirst, kDayFirst, kMonthFirst}) {
    if (NameOfDateOrder(order) == name) return order;
  }
  return std::nullopt;
}

}  // namespace szl
