#pragma once

#include <cstddef>
#include <string_view>

namespace szl::patterns {

// Where an SQL statement starts in the first line of `text`, or npos. Statements are unlike other
// messages in two ways: they go on past a line's end, and their words are never values, since two
// that name different tables are different statements.
size_t FindSql(std::string_view text);

}  // namespace szl::patterns
