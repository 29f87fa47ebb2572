// Writing the basic values of JSON, in the forms that T(text, "json") reads back.
#pragma once

#include <string>
#include <string_view>

namespace szl {

// In quotes, with escapes. `text` must be valid UTF-8.
void AppendJsonString(std::string_view text, std::string& out);

// As a string, in base64.
void AppendJsonBytes(std::string_view bytes, std::string& out);

// The shortest number that reads back as `value`. JSON has none for a value that is not finite, so
// those are the strings "NaN", "Infinity" and "-Infinity".
void AppendJsonFloat(double value, std::string& out);

}  // namespace szl
