// Windows programs begin UTF-8 files with U+FEFF, which is no part of the text.
#pragma once

#include <string_view>

namespace szl {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr std::string_view WithoutByteOrderMark(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) [[unlikely]]
    text.remove_prefix(kByteOrderMark.size());
  return text;
}

}  // namespace szl
