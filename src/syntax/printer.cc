#include "syntax/printer.h"

namespace szl {

std::string PrintSource(std::span<const Token> tokens, std::span<const ast::LineBreak> breaks) {
  constexpr size_t kIndentWidth = 2;
  std::string out;
  for (size_t i = 0; tokens[i].kind != TokenKind::kEnd; ++i) {
    if (!breaks.empty() && breaks.front().token == i) {
      if (i > 0) out += '\n';
      out.append(kIndentWidth * breaks.front().indent, ' ');
      breaks = breaks.subspan(1);
    } else if (tokens[i].follows_space) {
      out += ' ';
    }
    out += tokens[i].text;
  }
  return out.empty() ? out : out + '\n';
}

}  // namespace szl
