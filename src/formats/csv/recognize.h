// Tells a table from other text.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace szl {

// The separator, if some line near the top starts a table, most of whose rows have as many cells.
std::optional<char> FindTableDelimiter(std::span<const std::string_view> lines);

}  // namespace szl
