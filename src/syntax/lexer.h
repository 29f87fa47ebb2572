#pragma once

#include <vector>

#include "syntax/diagnostics.h"
#include "syntax/source.h"
#include "syntax/token.h"

namespace szl {

// The tokens of one file, the last being kEnd. Obeys its #line comments. Only finds where literals
// end: literal.h reads them.
std::vector<Token> Lex(Span file, Sources& sources, Diagnostics& diagnostics);

}  // namespace szl
