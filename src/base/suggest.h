#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace szl {

// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string_view> NearestName(std::string_view name,
                                            std::span<const std::string_view> candidates);

}  // namespace szl
