// Spreadsheets write numbers as their locale does: 1,400.5 in one country and 1.400,5 in the next.
// Most such numbers can be read in only one way, but 1.400 and 1,400 can be read in two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "intrinsics/intrinsic.h"

namespace szl {

enum class DecimalMark : uint8_t {
  kPlain,  // A point, and nothing between thousands, as programs write numbers.
  kPoint,
  kComma,
  kUnclear,
};

bool IsNumberOfAnyLocale(std::string_view text);

// What the cells of one column show of its decimal mark.
struct DecimalSigns {
  void Add(std::string_view cell);

  bool is_numeric() const { return numbers >= others; }

  size_t numbers = 0;
  size_t others = 0;
  bool needs_point = false;  // Some number is valid only with a decimal point.
  bool needs_comma = false;
  bool are_plain = true;
};

// The evidence from all columns of a table. It decides for a column whose own cells are ambiguous.
class TableDecimalSigns {
 public:
  TableDecimalSigns(std::span<const DecimalSigns> columns, bool has_semicolons);

  DecimalMark MarkOf(const DecimalSigns& column) const;

 private:
  bool has_semicolons_;  // Locales with a decimal comma separate cells by semicolons.
  bool needs_point_ = false;
  bool needs_comma_ = false;
};

Intrinsic PlainNumberIntrinsic();

}  // namespace szl
