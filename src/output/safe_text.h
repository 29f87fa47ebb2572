// Text from records, made harmless for a terminal or a page.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace szl {

// Valid UTF-8 on one line. Control characters, marks that reverse the direction of text and bytes
// that are not UTF-8 become backslash escapes.
std::string Printable(std::string_view bytes);

// The terminal columns that printable text takes: two for a wide character, none for an accent.
size_t DisplayWidth(std::string_view printable);

// Cut to at most `width` columns, with an ellipsis if anything was cut.
std::string Shortened(std::string_view printable, size_t width);

// For the content of an element or a quoted attribute.
std::string HtmlEscaped(std::string_view printable);

}  // namespace szl
