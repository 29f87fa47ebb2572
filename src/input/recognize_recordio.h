#pragma once

#include <string_view>

namespace szl {

// Whether the first bytes of a file are protocol buffers in recordio, and cannot be text.
bool LooksLikeRecordio(std::string_view head);

}  // namespace szl
