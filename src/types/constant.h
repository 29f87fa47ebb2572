#pragma once

#include <cstdint>
#include <string>

namespace szl {

// A value of a basic type that is known while compiling. Its type says which member counts.
struct Constant {
  uint64_t bits = 0;  // A scalar; a float is its IEEE bits.
  std::string text;   // Bytes, or a string as valid UTF-8 without U+0000.

  bool operator==(const Constant&) const = default;
};

}  // namespace szl
