#pragma once

#include <string>
#include <string_view>

#include "tables/public_names.h"

namespace szl {

// Appends bytes that compare as the encoded value does, or the other way round. Either way NaN
// follows every number, a verbatim placeholder such as `NA` follows all other text, and an absent
// value comes last.
void AppendSortKey(const SzlType& type, std::string_view encoded, bool is_descending,
                   std::string& key);

}  // namespace szl
