// One query has `int` keys and inputs where its format declares them, and `verbatim` or `number`
// ones where it does not. The first table can become the second without any loss.
#pragma once

#include <string>
#include <string_view>

#include "tables/public_names.h"

namespace szl {

// Whether both are `group` tables that are the same but for such types.
bool CanWiden(const SzlTableType& from, const SzlTableType& to);

// These two take types that pass CanWiden.
Result<std::string> WidenKey(const SzlTableType& from, const SzlTableType& to,
                             std::string_view key);
Result<std::string> WidenState(const SzlTabWriter& from, const SzlTableType& to,
                               std::string_view state);

}  // namespace szl
