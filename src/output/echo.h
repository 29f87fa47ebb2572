#pragma once

#include <string>
#include <string_view>

#include "tables/public_names.h"

namespace szl {

// Appends the line `emit table[index] <- element weight weight;`, which is what a table that is not
// aggregated prints. The values are in the encoding of sawzall/encoding.h.
void AppendEcho(std::string_view table, const SzlTableType& type, std::string_view key,
                const SzlEmit& emit, std::string& out);

}  // namespace szl
