// Text that only seems to have an order: `$900` sorts after `$1200`, and `9/3/24` after `12/1/24`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "intrinsics/intrinsic.h"

namespace szl {

// The error for ordering such text in the expression `name`, with its remedy.
std::string ExplainFalseOrder(std::string_view example, std::string_view name);

// How to read a date that has several readings, such as 05/01/2025. Empty for any other text.
std::string HowToParseTime(std::string_view example, std::string_view name);

// What the first values of a field show of its order.
struct OrderSigns {
  void Add(std::string_view text);

  // A few amounts among words are words too, as `3M` is among the names of firms.
  bool sorts_falsely() const { return sure > words || 2 * (sure + doubtful) > values; }

  size_t values = 0;
  size_t words = 0;     // Those that are no number, time or amount.
  size_t sure = 0;      // Amounts and dates that can be nothing else.
  size_t doubtful = 0;  // Those that may be names.
  std::string false_example;
};

Intrinsic SortableIntrinsic();

}  // namespace szl
