// The stages of a query, and the forms that only its expressions have.
//
// Data decides what fields are called, so a query reserves only `and`, `or` and `not`. A word such
// as `by` or `sort` is special only where no name could stand.
#include <absl/strings/ascii.h>

#include "syntax/parser.h"

namespace szl {
namespace {

// Gives each token the kind that it has in a query.
std::vector<Token> AsQueryTokens(std::span<const Token> lexed) {
  using enum TokenKind;
  std::vector<Token> tokens;
  int depth = 0;
  for (Token token : lexed) {
    const bool is_member = !tokens.empty() && tokens.back().kind == kDot;
    const auto is_connective = [&](std::string_view lower, std::string_view upper) {
      return !is_member && (token.text == lower || token.text == upper);
    };
    depth += token.kind == kLeftParen || token.kind == kLeftBracket || token.kind == kLeftBrace;
    depth -= token.kind == kRightParen || token.kind == kRightBracket || token.kind == kRightBrace;
    if (is_connective("and", "AND")) {
      token.kind = kAnd;
    } else if (is_connective("or", "OR")) {
      token.kind = kOr;
    } else if (is_connective("not", "NOT")) {
      token.kind = kNot;
    } else if (IsKeyword(token.kind)) {
      token.kind = kIdentifier;
    } else if (token.kind == kCharacter) {
      token.kind = kString;
    } else if (token.kind == kBar && depth == 0) {
      token.kind = kPipe;
    } else if (token.kind == kArrow) {  // `a<-1` can only be a comparison.
      const auto [file, begin, end] = token.span;
      tokens.push_back({kLess, token.follows_space, false, {file, begin, end - 1}, "<"});
      token = {kMinus, false, false, {file, begin + 1, end}, "-"};
    }
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace

ast::Query ParseQuery(std::span<const Token> tokens, Diagnostics& diagnostics) {
  const std::vector<Token> adapted = AsQueryTokens(tokens);
  return Parser(adapted, diagnostics).ParseQuery();
}

ast::Query Parser::ParseQuery() {
  is_query_ = true;
  std::vector<ast::Stage> stages;
  try {
    do {
      if (stages.size() == kMaxStages) {
        diagnostics_.Error(Peek().span, "a query has at most {} stages", kMaxStages);
        throw SyntaxError();
      }
      const Span start = Peek().span;
      auto node = ParseStage();
      stages.push_back({From(start), std::move(node)});
    } while (Accept(kPipe));
    if (!At(kEnd)) Expected("`,`, `|` or the end of the query");
  } catch (const SyntaxError&) {
    stages.clear();
  } catch (const TooTall&) {
    stages.clear();
  }
  return {std::move(stages), std::move(program_)};
}

// As in SQL, such a word may be in either case.
bool Parser::AtQueryWord(std::string_view word, size_t ahead) const {
  return Peek(ahead).kind == kIdentifier &&
         std::ranges::equal(Peek(ahead).text, word, {}, absl::ascii_tolower);
}

bool Parser::AcceptQueryWord(std::string_view word) {
  return AtQueryWord(word) && Accept(kIdentifier);
}

decltype(ast::Stage::node) Parser::ParseStage() {
  const TokenKind next = Peek(1).kind;
  const bool is_field = next == kComma || next == kColon || next == kPipe || next == kEnd ||
                        (next == kDot && !Peek(1).follows_space);
  if (is_field) return ParseColumnsStage();
  if (AcceptQueryWord("where")) return ast::WhereStage{ParseExpr()};
  if (AcceptQueryWord("sort")) return ParseSortStage();
  if (next == kNumber && AcceptQueryWord("limit")) return ParseLimitStage();
  if (next == kIdentifier && AcceptQueryWord("each")) return ParseEachStage();
  if (next == kString && AcceptQueryWord("join")) return ParseJoinStage();
  if ((next == kIdentifier || next == kString) && AcceptQueryWord("extract"))
    return ParseExtractStage();
  return ParseColumnsStage();
}

ast::ColumnsStage Parser::ParseColumnsStage() {
  ast::ColumnsStage stage = {ParseNamedExprs()};
  if (AcceptQueryWord("where")) stage.condition = ParseExpr();
  if (AcceptQueryWord("by")) stage.keys = ParseNamedExprs();
  if (stage.condition == nullptr && AcceptQueryWord("where")) stage.condition = ParseExpr();
  return stage;
}

std::vector<ast::NamedExpr> Parser::ParseNamedExprs() {
  std::vector<ast::NamedExpr> list;
  do {
    ast::NamedExpr& item = list.emplace_back();
    if (At(kIdentifier) && Peek(1).kind == kColon) {
      item.name = ParseName();
      Take();
    }
    item.value = ParseExprOrStar();
  } while (Accept(kComma));
  return list;
}

const ast::Expr* Parser::ParseExprOrStar() {
  const Span start = Peek().span;
  return Accept(kStar) ? NewExpr(start, ast::Identifier{ast::kAllColumns}) : ParseExpr();
}

ast::EachStage Parser::ParseEachStage() {
  ast::EachStage stage = {{ParseName()}};
  if (Accept(kComma)) stage.names.push_back(ParseName());
  if (!AcceptQueryWord("in")) Expected("`in`");
  stage.collection = ParseExpr();
  return stage;
}

ast::ExtractStage Parser::ParseExtractStage() {
  ast::ExtractStage stage;
  if (At(kString)) {
    stage.pattern = ParseOperand();
  } else {
    stage.format = ParseName();
  }
  if (AcceptQueryWord("in")) stage.text = ParseExpr();
  return stage;
}

ast::JoinStage Parser::ParseJoinStage() {
  ast::JoinStage stage = {ParseOperand()};
  if (!AcceptQueryWord("on")) Expected("`on` and a field");
  stage.key = ParseFactor();
  if (Accept(kEqual)) stage.column = ParseFactor();
  return stage;
}

ast::SortStage Parser::ParseSortStage() {
  ast::SortStage stage;
  do {
    const bool starts_with_minus = At(kMinus);  // `(-x)` is a number, and no direction.
    const ast::Expr* value = ParseExpr();
    const auto* negation = std::get_if<ast::Unary>(&value->node);
    const bool is_descending = starts_with_minus && negation != nullptr;
    stage.keys.push_back({is_descending ? negation->operand : value, is_descending});
  } while (Accept(kComma));
  return stage;
}

ast::LimitStage Parser::ParseLimitStage() {
  ast::LimitStage stage = {ParseLiteral()};
  if (AcceptQueryWord("by")) stage.keys = ParseExprList();
  return stage;
}

bool Parser::AtQueryComparison() const {
  return is_query_ && (At(kTilde) || AtQueryWord("in") || (At(kBang) && Peek(1).kind == kTilde) ||
                       (At(kNot) && AtQueryWord("in", 1)));
}

// `in`, `not in`, `~` or `!~`, and what follows it.
const ast::Expr* Parser::ParseQueryComparison(Span start, const ast::Expr* left,
                                              int operand_precedence) {
  const bool is_negated = Accept(kNot) || Accept(kBang);
  const Token& op = Take();
  const Span operand_start = Peek().span;
  const ast::Expr* right = nullptr;
  if (op.kind == kIdentifier && Accept(kLeftParen)) {
    ast::Composite list = {ParseExprList()};
    if (!Accept(kRightParen)) Expected("`,` or `)`");
    right = NewExpr(operand_start, std::move(list));
  } else {
    right = ParseBinary(operand_precedence);
  }
  const ast::Expr* test = NewExpr(start, ast::Binary{op, left, right});
  return is_negated ? NewExpr(start, ast::Unary{kNot, test}) : test;
}

// What follows the `(` of a call, which may be an aggregate.
void Parser::ParseQueryArguments(ast::Call& call) {
  const bool starts_with_filter = AtQueryWord("where") && Peek(1).follows_space;
  if (!At(kRightParen) && !starts_with_filter) {
    do {
      call.arguments.push_back({.value = ParseExprOrStar()});
    } while (Accept(kComma));
  }
  if (AcceptQueryWord("where")) call.filter = ParseExpr();
  if (!Accept(kRightParen)) Expected("`,` or `)`");
}

// What a backslash means depends on whether the text is a pattern, which only its use can tell.
// So the literal keeps the token's text, quotes and all.
const ast::Expr* Parser::ParseQueryText() {
  const Token& token = Take();
  return NewExpr(token.span, ast::Literal{Kind::kString, {.text = std::string(token.text)}});
}

}  // namespace szl
