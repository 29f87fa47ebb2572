// The encoding of a `verbatim` (see docs/table-states.md), which sorts in the natural order.
#pragma once

#include <optional>
#include <string_view>

#include "tables/packing.h"

namespace szl {

// Whether the first byte shows that the text is encoded just as a bytes value is.
bool IsSurelyEncodedAsBytes(std::string_view verbatim);

// The encoding of text such as "404": at most 18 digits, with no sign or leading zero.
std::optional<Packed> PackDigits(std::string_view verbatim);

// Whether an encoded verbatim is neither a number nor a time.
bool IsEncodedPlainText(std::string_view encoded);

// Checks one, and passes over it.
void SkipVerbatim(SzlDecoder& in);

}  // namespace szl
