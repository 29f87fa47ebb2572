#include "syntax/printer.h"

#include <algorithm>

namespace szl {

std::string PrintSource(std::span<const Token> tokens, std::span<const ast::LineBreak> breaks) {
  if (tokens.empty()) return "";
  auto next = std::ranges::upper_bound(breaks, tokens.data(), {}, &ast::LineBreak::token);
  const int margin = next == breaks.begin() ? 0 : next[-1].indent;
  std::string out(tokens.front().text);
  for (const Token& token : tokens.subspan(1)) {
    if (next != breaks.end() && next->token == &token) {
      out += '\n';
      out.append(std::max(next->indent - margin, 0), '\t');
      ++next;
    } else if (token.follows_space) {
      out += ' ';
    }
    out += token.text;
  }
  return out + '\n';
}

}  // namespace szl
