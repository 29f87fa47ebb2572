// What a field's sampled text looks like, and how a query could read it by value.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/schema.h"
#include "query/term.h"

namespace szl::query {

Appearance AppearanceOf(const SchemaField* sampled);

// The formats of `parsetime` that fit a date such as 05/01/2025, which is January to some and May
// to others, or a time of day such as 9:05.
std::vector<std::string> TimeFormatsOf(std::string_view text);

// The `$` of $12, or the ` kg` of 12 kg. Empty if the text is no such amount.
std::string_view UnitOf(std::string_view text);

}  // namespace szl::query
