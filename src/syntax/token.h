#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "syntax/source.h"

namespace szl {

enum class TokenKind : uint8_t {
  kEnd,
  kInvalid,  // Already reported.
  kIdentifier,
  kNumber,
  kCharacter,
  kString,  // With its B, X or T prefix, if any.
  kPipe,    // The `|` between the stages of a query.
#define SZL_SYMBOL(name, spelling) k##name,
#define SZL_KEYWORD(name, spelling) k##name,
#include "syntax/tokens.def"
};

struct FixedToken {
  TokenKind kind;
  std::string_view spelling;
};

inline constexpr std::array kSymbols = {
#define SZL_SYMBOL(name, spelling) FixedToken{TokenKind::k##name, spelling},
#define SZL_KEYWORD(name, spelling)
#include "syntax/tokens.def"
};

inline constexpr std::array kKeywords = {
#define SZL_SYMBOL(name, spelling)
#define SZL_KEYWORD(name, spelling) FixedToken{TokenKind::k##name, spelling},
#include "syntax/tokens.def"
};

constexpr bool IsKeyword(TokenKind kind) { return kind >= kKeywords.front().kind; }

// Of a symbol or a keyword.
constexpr std::string_view SpellingOf(TokenKind kind) {
  const auto from = [&](FixedToken first) {
    return static_cast<size_t>(kind) - static_cast<size_t>(first.kind);
  };
  return (IsKeyword(kind) ? kKeywords[from(kKeywords[0])] : kSymbols[from(kSymbols[0])]).spelling;
}

struct Token {
  TokenKind kind = TokenKind::kEnd;
  bool follows_space = false;
  bool starts_line = false;
  Span span;
  std::string_view text;
};

}  // namespace szl
