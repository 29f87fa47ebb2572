#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/framing/framer.h"

namespace szl {

inline bool IsIndented(std::string_view line) {
  return line.starts_with(' ') || line.starts_with('\t');
}

// Whether `test` holds for most of the lines. Indented lines that fail it are not counted, since
// they continue an earlier line.
bool IsTrueOfMostEntries(std::span<const std::string_view> lines, auto test) {
  ptrdiff_t balance = 0;
  for (const std::string_view line : lines) balance += test(line) ? 1 : IsIndented(line) ? 0 : -1;
  return balance > 0;
}

// Identifies the lines to skip in any format: comments, and foreign lines (see Format::begins).
struct LineFilter {
  bool IsComment(std::string_view line) const {
    return !comment.empty() && line.starts_with(comment);
  }

  // `line` is padded, and not blank. If it is foreign, it is counted in `framed`.
  bool Skips(std::string_view line, Framed& framed) const {
    if (IsComment(line)) return true;
    if (begins == nullptr || begins(line)) [[likely]]
      return false;
    ++framed.foreign_lines.all;
    if (!IsIndented(line)) ++framed.foreign_lines.unindented;
    return true;
  }

  std::string comment;
  bool (*begins)(std::string_view line) = nullptr;  // If null, no line is foreign.
};

}  // namespace szl
