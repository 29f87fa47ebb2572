#include "syntax/lexer.h"

#include <algorithm>
#include <charconv>

#include "runtime/names.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool IsOneOf(char c, std::string_view set) {
  return set.find(c) != std::string_view::npos;
}

class Lexer {
 public:
  Lexer(Span file, Sources& sources, Diagnostics& diagnostics)
      : file_(file.file), text_(sources.Text(file)), sources_(sources), diagnostics_(diagnostics) {}

  Token Next() {
    const uint32_t gap = at_;
    SkipSpaceAndComments();
    const uint32_t begin = at_;
    const TokenKind kind = Scan();
    return {.kind = kind,
            .follows_space = gap == 0 || begin > gap,
            .starts_line = gap == 0 || IsOneOf('\n', text_.substr(gap, begin - gap)),
            .span = From(begin),
            .text = text_.substr(begin, at_ - begin)};
  }

 private:
  bool AtEnd() const { return at_ >= text_.size(); }
  char Peek(uint32_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  Span From(uint32_t begin) const { return {file_, begin, at_}; }

  template <class Predicate>
  void SkipWhile(Predicate predicate) {
    while (!AtEnd() && predicate(Peek())) ++at_;
  }
  void SkipWord() { at_ += SizeOfWord(text_.substr(at_)); }

  // No program can hold these. Skipping one whole keeps its words from drawing more errors.
  bool AtCommentOfC() const { return Peek() == '/' && IsOneOf(Peek(1), "/*"); }

  void SkipSpaceAndComments() {
    for (SkipWhile(IsSpace); Peek() == '#' || AtCommentOfC(); SkipWhile(IsSpace)) {
      const uint32_t begin = at_;
      if (AtCommentOfC()) {
        diagnostics_.Error({file_, at_, at_ + 2}, "a comment starts with `#`, not `/{}`", Peek(1));
      }
      const std::string_view closer = text_.substr(at_).starts_with("/*") ? "*/" : "\n";
      at_ = std::min(text_.find(closer, at_ + closer.size()), text_.size());
      if (Peek() == '*') at_ += closer.size();
      ObeyLineDirective(From(begin));
    }
  }

  // `#line FILE:NUMBER`. Anything else is a plain comment.
  void ObeyLineDirective(Span comment) {
    constexpr std::string_view kPrefix = "#line ";
    std::string_view text = sources_.Text(comment);
    if (!text.starts_with(kPrefix)) return;
    text.remove_prefix(kPrefix.size());
    if (text.ends_with('\r')) text.remove_suffix(1);
    const size_t colon = text.find(':');
    if (colon == std::string_view::npos) return;
    int32_t line = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + colon + 1, end, line).ptr != end || line <= 0) return;
    sources_.Renumber(comment, text.substr(0, colon), line);
  }

  TokenKind Scan() {
    if (AtEnd()) return TokenKind::kEnd;
    const char c = Peek();
    if (IsOneOf(c, "\"`'") || (IsOneOf(c, "BXT") && IsOneOf(Peek(1), "\"`"))) return ScanQuoted();
    if (StartsName(text_.substr(at_))) return ScanWord();
    if (IsDigit(c) || (c == '.' && IsDigit(Peek(1)))) return ScanNumber();
    for (const FixedToken& symbol : kSymbols) {
      if (symbol.spelling[0] != c || !text_.substr(at_).starts_with(symbol.spelling)) continue;
      at_ += symbol.spelling.size();
      return symbol.kind;
    }
    return ScanStray();
  }

  TokenKind ScanWord() {
    const uint32_t begin = at_;
    SkipWord();
    const auto* keyword =
        std::ranges::find(kKeywords, text_.substr(begin, at_ - begin), &FixedToken::spelling);
    return keyword == kKeywords.end() ? TokenKind::kIdentifier : keyword->kind;
  }

  TokenKind ScanNumber() {
    const bool is_hexadecimal = Peek() == '0' && IsOneOf(Peek(1), "xX");
    SkipWord();
    if (is_hexadecimal) return TokenKind::kNumber;
    if (Peek() == '.') ++at_;
    SkipWord();
    if (IsOneOf(text_[at_ - 1], "eE") && IsOneOf(Peek(), "+-")) ++at_;
    SkipWord();
    return TokenKind::kNumber;
  }

  TokenKind ScanQuoted() {
    const uint32_t begin = at_;
    if (IsOneOf(Peek(), "BXT")) ++at_;
    const char quote = text_[at_++];
    while (!AtEnd() && Peek() != quote && Peek() != '\n') {
      const bool is_escape = Peek() == '\\' && quote != '`' && at_ + 1 < text_.size();
      if (is_escape) at_ += Peek(1) == '\r' && Peek(2) == '\n' ? 2 : 1;
      ++at_;
    }
    if (Peek() != quote) {
      diagnostics_.Error(From(begin), "this {} has no partner on its line", quote);
      return TokenKind::kInvalid;
    }
    ++at_;
    return quote == '\'' ? TokenKind::kCharacter : TokenKind::kString;
  }

  TokenKind ScanStray() {
    const uint32_t begin = at_;
    const size_t length = ValidSequenceLength(text_.substr(at_));
    at_ += std::max<size_t>(length, 1);
    if (length == 0) {
      diagnostics_.Error(From(begin), "unexpected byte 0x{:02X}: a program must be UTF-8 text",
                         static_cast<uint8_t>(text_[begin]));
    } else {
      diagnostics_.Error(From(begin), "unexpected character U+{:04X}",
                         static_cast<uint32_t>(DecodeCharacter(&text_[begin])));
    }
    SkipWhile([](char c) { return static_cast<int8_t>(c) <= 0; });
    return TokenKind::kInvalid;
  }

  const uint32_t file_;
  const std::string_view text_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  uint32_t at_ = 0;
};

}  // namespace

std::vector<Token> Lex(Span file, Sources& sources, Diagnostics& diagnostics) {
  Lexer lexer(file, sources, diagnostics);
  std::vector<Token> tokens;
  do {
    tokens.push_back(lexer.Next());
  } while (tokens.back().kind != TokenKind::kEnd);
  return tokens;
}

}  // namespace szl
