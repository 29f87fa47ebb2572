#pragma once

#include <string_view>

namespace szl {

// Writes every byte, waiting if the descriptor is non-blocking. After false, see errno.
[[nodiscard]] bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace szl
