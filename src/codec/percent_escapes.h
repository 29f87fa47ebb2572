#pragma once

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace szl {

// Undoes the escapes of a URL, and leaves a faulty one as it is. `+` is a space from the offset
// `query` on. Returns `text` itself or a view of `buffer`.
inline std::string_view PercentDecode(std::string_view text, size_t query, std::string& buffer) {
  if (std::ranges::none_of(text, [](char c) { return c == '%' || c == '+'; })) return text;
  buffer.clear();
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = text[i] == '+' && i >= query ? ' ' : text[i];
    if (byte == '%' && i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16);
      i += 2;
    }
    buffer += static_cast<char>(byte);
  }
  return buffer;
}

}  // namespace szl
