#pragma once

#include <span>

#include "syntax/ast.h"
#include "syntax/diagnostics.h"
#include "syntax/query_ast.h"
#include "syntax/token.h"

namespace szl {

// Every later pass recurses over the tree, so its height is limited. A link in a chain such as
// `a + b + c` or `else if` adds 1 to the height, and any other nesting adds kNestingCost.
inline constexpr int kMaxHeight = 4000;
inline constexpr int kNestingCost = 8;

// A statement with a syntax error is reported and becomes ast::Bad. `tokens` must end with kEnd.
ast::Program Parse(std::span<const Token> tokens, Diagnostics& diagnostics);

inline constexpr size_t kMaxStages = 100;

// It stops at the first error.
ast::Query ParseQuery(std::span<const Token> tokens, Diagnostics& diagnostics);

// The notation of Intrinsic::signatures.
ast::Program ParseSignatures(std::span<const Token> tokens, Diagnostics& diagnostics);

}  // namespace szl
