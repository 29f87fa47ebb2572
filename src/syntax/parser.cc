#include "syntax/parser.h"

namespace szl {

ast::Program Parse(std::span<const Token> tokens, Diagnostics& diagnostics) {
  return Parser(tokens, diagnostics).ParseProgram();
}

ast::Program ParseSignatures(std::span<const Token> tokens, Diagnostics& diagnostics) {
  return Parser(tokens, diagnostics).ParseSignatures();
}

ast::Program Parser::ParseProgram() {
  try {
    while (!At(kEnd)) program_.body.push_back(ParseStatement());
  } catch (const TooTall&) {
    program_.body.clear();
  }
  return std::move(program_);
}

ast::Program Parser::ParseSignatures() {
  try {
    while (!At(kEnd)) program_.signatures.push_back(ParseSignature());
  } catch (const SyntaxError&) {
    program_.signatures.clear();
  }
  return std::move(program_);
}

Parser::Descent::Descent(Parser& parser, int cost) : parser_(parser), cost_(cost) {
  parser.depth_ += cost;
  parser.Reach(parser.depth_);
}

void Parser::Reach(int height) {
  height_ = std::max(height_, height);
  if (height <= kMaxHeight) return;
  diagnostics_.Error(Peek().span,
                     "this is nested too deeply: the limit is {} levels, or {} operators or "
                     "`else if`s in a row",
                     kMaxHeight / kNestingCost, kMaxHeight);
  throw TooTall();
}

const Token& Parser::Take() { return At(kEnd) ? Peek() : tokens_[at_++]; }

bool Parser::Accept(TokenKind kind) {
  if (!At(kind)) return false;
  Take();
  return true;
}

void Parser::Expect(TokenKind kind) {
  if (!Accept(kind)) Expected(Excerpt(SpellingOf(kind)));
}

void Parser::ExpectEndOfIndex() {
  if (!At(kComma)) return Expect(kRightBracket);
  diagnostics_.Error(Peek().span,
                     "expected `]`, found `,`; each index has brackets of its own, as in `[a][b]`");
  throw SyntaxError();
}

// One that is forgotten at the end of a line spoils neither this statement nor the next.
void Parser::ExpectSemicolon() {
  if (Accept(kSemicolon)) return;
  if (At(kInvalid) || !(Peek().starts_line || At(kRightBrace))) Expected("`;`");
  const Token& last = tokens_[at_ - 1];
  diagnostics_.Error({last.span.file, last.span.end, last.span.end}, "expected `;` after {}",
                     Excerpt(last.text));
}

ast::Name Parser::ParseName() {
  if (IsKeyword(Peek().kind) || AtResult()) {
    diagnostics_.Error(Peek().span, "`{}` is a keyword, so it cannot be a name", Peek().text);
    throw SyntaxError();
  }
  return ParseMemberName();
}

// Data decides what fields are called, so keywords are allowed.
ast::Name Parser::ParseMemberName() {
  if (!At(kIdentifier) && !IsKeyword(Peek().kind)) Expected("a name");
  const Token& token = Take();
  return {token.text, token.span};
}

void Parser::Expected(std::string_view what) {
  const Token& found = Peek();
  if (At(kEnd)) {
    const char* const whole = is_query_ ? "query" : "program";
    if (!reported_end_) diagnostics_.Error(found.span, "expected {}, but the {} ends", what, whole);
    reported_end_ = true;
  } else if (At(kArrow)) {
    diagnostics_.Error(found.span, "expected {}, found `<-`; to compare, write `< -`", what);
  } else if (!At(kInvalid)) {
    diagnostics_.Error(found.span, "expected {}, found {}", what, Excerpt(found.text));
  }
  throw SyntaxError();
}

void Parser::NoteAssignment(const ast::Expr& place) {
  if (const ast::Expr* root = ast::RootOf(place)) {
    program_.assigned_names.insert(std::get<ast::Identifier>(root->node).name);
  }
}

// A broken declaration still declares its name, so that the uses of it draw no more errors.
const ast::Stmt* Parser::Recover(size_t start) {
  SkipStatement(start);
  const Token& first = tokens_[start];
  const bool has_keyword = first.kind == kStatic || first.kind == kType;
  const Token& name = tokens_[start + has_keyword];
  if (name.kind == kIdentifier) {
    if (first.kind == kType) return NewStmt(first.span, ast::TypeDecl{{{name.text, name.span}}});
    if (has_keyword || tokens_[start + 1].kind == kColon) {
      return NewStmt(first.span, ast::VariableDecl{{name.text, name.span}, has_keyword});
    }
  }
  return NewStmt(first.span, ast::Bad{});
}

// Goes past the error, to the likely end of the statement that begins at `start`.
void Parser::SkipStatement(size_t start) {
  const size_t error = at_;
  const bool has_header = tokens_[start].kind == kFor || tokens_[start].kind == kWhen;
  int braces = 0;
  int parens = 0;
  for (at_ = start; !At(kEnd);) {
    if (At(kRightBrace) && braces == 0 && at_ >= error && at_ > start && indent_ > 0) return;
    const TokenKind kind = Take().kind;
    braces = std::max(0, braces + (kind == kLeftBrace) - (kind == kRightBrace));
    parens += (kind == kLeftParen) - (kind == kRightParen);
    if (at_ <= error || braces > 0) continue;
    if (kind == kSemicolon && !(has_header && parens > 0) && !At(kElse)) return;
    if (kind == kRightBrace && !ContinuesStatement()) return;
    if (kind == kInvalid && Peek().starts_line) return;
  }
  reported_end_ = true;
}

// After a closing brace.
bool Parser::ContinuesStatement() const {
  if (At(kElse)) return true;
  const bool is_word = At(kIdentifier) || IsKeyword(Peek().kind);
  return !Peek().starts_line || !(is_word || At(kLeftBrace));
}

const ast::TypeExpr* Parser::NewType(Span start, decltype(ast::TypeExpr::node) node) {
  return &program_.types.emplace_back(ast::TypeExpr{From(start), std::move(node)});
}

const ast::Expr* Parser::NewExpr(Span start, decltype(ast::Expr::node) node) {
  return &program_.exprs.emplace_back(ast::Expr{From(start), std::move(node)});
}

const ast::Stmt* Parser::NewStmt(Span start, decltype(ast::Stmt::node) node) {
  return &program_.stmts.emplace_back(ast::Stmt{From(start), std::move(node)});
}

}  // namespace szl
