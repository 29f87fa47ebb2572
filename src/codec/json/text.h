// How JSON spells strings and floats.
#pragma once

#include <string>
#include <string_view>

#include "codec/byte_order_mark.h"

namespace szl {

// Whether the text begins as an object does, with a brace and then a name or another brace. What
// follows may be damaged.
inline bool BeginsJsonObject(std::string_view text) {
  if (text.starts_with("{\"")) [[likely]]
    return true;
  constexpr std::string_view kSpace = " \t\r\n";
  text = WithoutByteOrderMark(text);
  const size_t brace = text.find_first_not_of(kSpace);
  if (brace == std::string_view::npos || text[brace] != '{') return false;
  const size_t next = text.find_first_not_of(kSpace, brace + 1);
  return next == std::string_view::npos || text[next] == '"' || text[next] == '}';
}

// Whether `text`, which starts with a backslash, starts with a valid escape.
bool IsJsonEscape(std::string_view text);

// The bytes that stand between the quotes of a checked string: `content` itself, or if it has
// escapes, a view of `buffer`. \udc80 to \udcff are single bytes, as AppendJsonString writes them;
// any other lone surrogate is U+FFFD.
std::string_view UnescapeJson(std::string_view content, std::string& buffer);

// In quotes, with escapes. Bytes that are not UTF-8 become \udc80 to \udcff, as with Python's
// "surrogateescape", so that text stays readable and nothing is lost.
void AppendJsonString(std::string_view bytes, std::string& out);

// The shortest number that reads back as `value`. JSON has none for a value that is not finite, so
// those are the strings "NaN", "Infinity" and "-Infinity".
void AppendJsonFloat(double value, std::string& out);

}  // namespace szl
