#pragma once

#include <cstddef>
#include <string>

#include "base/status.h"

namespace szl {

// The whole of a file or pipe, which must hold at most `limit` bytes. An error names the path.
Result<std::string> ReadFile(const std::string& path, size_t limit);

// "cannot VERB PATH: " and the text of errno.
Status SystemError(std::string_view verb, std::string_view path);

}  // namespace szl
