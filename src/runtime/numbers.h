#pragma once

#include <cstdint>

namespace szl {

// The language's int(x). INT64_MIN for NaN and for what does not fit, on every processor.
inline uint64_t TruncateToInt(double x) {
  return x >= -0x1p63 && x < 0x1p63 ? static_cast<int64_t>(x) : INT64_MIN;
}

}  // namespace szl
