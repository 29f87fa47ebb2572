// The encoding of a `verbatim` (see docs/table-states.md), which sorts in the natural order.
#pragma once

#include <optional>
#include <string_view>

#include "tables/number_encoding.h"
#include "tables/unpacking.h"

namespace szl {

// Other text has a class byte only if it would otherwise start with one of these.
enum VerbatimClass : char { kNumberClass, kTimeClass, kTextClass };

// How a number's text compares with the plain spelling of its value. Only an int has one.
enum NumberSpelling : char { kBeforePlain, kPlain, kAfterPlain };

// The two commonest kinds of verbatim, read as in tables/unpacking.h.
inline bool TakePlainText(std::string_view& rest, std::string_view& text) {
  return !rest.empty() && static_cast<uint8_t>(rest[0]) > kTextClass && TakeUnescaped(rest, text);
}
inline bool TakePlainInt(std::string_view& rest, int64_t& value) {
  if (!rest.starts_with(kNumberClass)) return false;
  std::string_view after = rest.substr(1);
  if (!TakeSmallWhole(after, value) || !after.starts_with(kPlain)) return false;
  rest = after.substr(1);
  return true;
}

// Whether the first byte shows that the text is encoded just as a bytes value is.
bool IsSurelyEncodedAsBytes(std::string_view verbatim);

// The encoding of text such as "404": at most 18 digits, with no sign or leading zero.
std::optional<Packed> PackDigits(std::string_view verbatim);

// Whether an encoded verbatim is neither a number nor a time.
bool IsEncodedPlainText(std::string_view encoded);

// Checks one, and passes over it.
void SkipVerbatim(SzlDecoder& in);

}  // namespace szl
