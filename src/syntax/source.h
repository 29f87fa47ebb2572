#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace szl {

// A stretch of one source file, in bytes.
struct Span {
  uint32_t file = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
};

// Where a Span starts, as the user counts: from 1, and obeying #line.
struct Location {
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// The text of a program and of all that it includes. Views stay valid as long as it does.
class Sources {
 public:
  Location Locate(Span span) const;
  std::string_view Text(Span span) const;

  // "file:line:col: SEVERITY: MESSAGE", the source line and a caret, each ending in a newline.
  std::string Render(Span span, std::string_view severity, std::string_view message) const;
};

}  // namespace szl
