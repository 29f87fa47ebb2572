// The stamp at the start of a log's entry. Unlike other times it has no known end, and it may leave
// out its year or its date, or leave open which of its numbers is the month.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "codec/time/date_order.h"
#include "codec/time/scanner.h"

namespace szl {

struct LogStamp {
  // Nothing unless `text` starts with one. These are examples, and each clock may have a fraction
  // after a point, comma or colon, AM or PM, and a zone:
  //
  //   2025-03-14 09:26:53    2025/03/14 09:26:53    20250314-09:26:53    250314 092653
  //   14/03/2025 09:26:53    25/03/14 09:26:53      03-14 09:26:53       0314 09:26:53
  //   14-Mar-2025 09:26:53   Mar 14, 2025 9:26:53   Fri Mar 14 09:26:53 2025    09:26:53
  static std::optional<LogStamp> Read(std::string_view text);

  // Only where the stamp ends, and whether it has a date, which is quicker to tell.
  struct Extent {
    uint32_t size = 0;  // 0 if there is no stamp.
    bool has_date = false;
  };
  static Extent Measure(std::string_view text);

  // Those of `allowed` in which its date exists. All of them if its spelling leaves no doubt.
  uint8_t PossibleOrders(uint8_t allowed) const;

  // Whether two of `allowed` give different dates.
  bool IsAmbiguous(uint8_t allowed) const;

  // Nothing if it has no date, or not exactly one. `written` is when the log was last written, in
  // seconds, and supplies a missing year.
  std::optional<uint64_t> Resolve(uint8_t allowed, int64_t written, TimeZone& zone) const;

  size_t size = 0;
  bool has_date = true;
  bool has_year = true;
  WrittenTime time;

  // If not 0, the date is `numbers`, and its spelling allows these orders.
  uint8_t orders = 0;
  std::array<int64_t, 3> numbers = {};
};

}  // namespace szl
