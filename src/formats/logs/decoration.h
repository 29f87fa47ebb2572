// A log that was copied from a terminal or a web page has codes for colours, or spaces that do not
// break. Neither may hide the start of an entry.
#pragma once

#include <string>
#include <string_view>

namespace szl {

// Whether the text has either among its first bytes.
bool StartsDecorated(std::string_view text);

// Makes `plain` the text without the codes, and with ordinary spaces. The result is padded.
std::string_view Undecorate(std::string_view text, std::string& plain);

}  // namespace szl
