// The values of literal tokens. An error says what is wrong with the token.
#pragma once

#include <string_view>

#include "base/status.h"
#include "types/constant.h"
#include "types/type.h"

namespace szl {

struct LiteralValue {
  Kind kind;
  Constant value;
};

// The sign belongs to the number, since the most negative int has no positive twin.
Result<LiteralValue> ReadNumber(std::string_view text, bool is_negative);

// A character, string or bytes literal. A T"..." is read as a string.
Result<LiteralValue> ReadQuoted(std::string_view text);

// The first escape in a "..." literal that is only its second character, where a regular expression
// would have given it a meaning: `\d` or `\.`. Empty if there is none.
std::string_view FindLostEscape(std::string_view text);

}  // namespace szl
