#pragma once

#include <span>
#include <string>

#include "syntax/ast.h"
#include "syntax/token.h"

namespace szl {

// The tokens, indented and with a statement to a line. Since they are the same tokens, the text
// compiles to the same program. `breaks` may be those of a whole that the tokens are part of.
std::string PrintSource(std::span<const Token> tokens, std::span<const ast::LineBreak> breaks);

}  // namespace szl
