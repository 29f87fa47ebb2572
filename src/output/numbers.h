#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <string>

namespace szl {

void AppendDecimal(std::integral auto value, std::string& out) {
  std::array<char, 20> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr - digits.data());
}

// As printf's %.*g, for up to 17 digits.
inline void AppendRounded(double value, int precision, std::string& out) {
  std::array<char, 32> text;
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::general, precision).ptr;
  out.append(text.data(), end - text.data());
}

}  // namespace szl
