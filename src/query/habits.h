// What people write out of habit from SQL, awk and jq.
#pragma once

#include <string>
#include <string_view>

namespace szl::query {

// The query that `text` stands for, if it has such habits, and otherwise an empty string. It is
// only a suggestion, and may not be valid.
std::string TranslateHabits(std::string_view text);

}  // namespace szl::query
