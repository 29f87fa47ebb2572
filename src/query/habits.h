// Suggests the query that was meant by text in the style of SQL, awk or jq.
#pragma once

#include <string>
#include <string_view>

namespace szl::query {

// Returns the equivalent query, or an empty string if `text` uses none of those idioms. It is only
// a suggestion, and may not be valid.
std::string TranslateHabits(std::string_view text);

}  // namespace szl::query
