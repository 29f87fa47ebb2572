// The encoding of a `number` (see docs/table-states.md), in which whole numbers and floats sort
// together by value.
#pragma once

#include "runtime/number.h"
#include "tables/unpacking.h"

namespace szl {

// A whole number that is less than this in size is written as the int of twice its value.
inline constexpr int64_t kSmallNumberLimit = int64_t{1} << 61;

inline bool IsSmallWhole(Number number) {
  return number.is_int() && number.as_int() > -kSmallNumberLimit &&
         number.as_int() < kSmallNumberLimit;
}

// `number` must pass IsSmallWhole.
inline Packed PackSmallWhole(Number number) { return PackInt(2 * number.as_int()); }

// Reads what that writes, as in tables/unpacking.h.
inline bool TakeSmallWhole(std::string_view& rest, int64_t& value) {
  std::string_view after = rest;
  if (!TakePackedInt(after, value) || value % 2 != 0) return false;
  value /= 2;
  if (!IsSmallWhole(Number::Int(value))) return false;
  rest = after;
  return true;
}

void PutNumber(Number number, SzlEncoder& out);
Number GetNumber(SzlDecoder& in);

}  // namespace szl
