#pragma once

#include <algorithm>
#include <string_view>

namespace szl {

// Returns the end of the copy. In libstdc++ 12, std::ranges::copy would end with a loop over bytes.
inline char* CopyText(std::string_view text, char* out) {
  return std::copy_n(text.data(), text.size(), out);
}

}  // namespace szl
