#include <absl/strings/ascii.h>

#include "base/warnings.h"
#include "syntax/literal.h"
#include "syntax/parser.h"

namespace szl {
namespace {

using enum TokenKind;

enum Precedence : uint8_t { kNoOperator, kDisjunction, kConjunction, kComparison, kSum, kProduct };

Precedence PrecedenceOf(TokenKind kind) {
  switch (kind) {
    case kOrOr:
    case kOr:
      return kDisjunction;
    case kAndAnd:
    case kAnd:
      return kConjunction;
    case kEqual:
    case kNotEqual:
    case kLess:
    case kLessEqual:
    case kGreater:
    case kGreaterEqual:
      return kComparison;
    case kPlus:
    case kMinus:
    case kBar:
    case kCaret:
      return kSum;
    case kStar:
    case kSlash:
    case kPercent:
    case kShiftLeft:
    case kShiftRight:
    case kAmpersand:
      return kProduct;
    default:
      return kNoOperator;
  }
}

std::string_view NameOf(const ast::Expr& expr) {
  const auto* identifier = std::get_if<ast::Identifier>(&expr.node);
  return identifier == nullptr ? "" : identifier->name;
}

}  // namespace

const ast::Expr* Parser::ParseExpr() {
  const Descent descent(*this);
  const Span start = Peek().span;
  const ast::Expr* expr = ParseBinary(kDisjunction);
  // A `?{` can only start an operand, so after one it is `?` and a composite.
  if (!Accept(kQuestion)) return expr;
  const ast::Expr* then = ParseExpr();
  Expect(kColon);
  return NewExpr(start, ast::Conditional{expr, then, ParseExpr()});
}

const ast::Expr* Parser::ParseParenthesized() {
  Expect(kLeftParen);
  const ast::Expr* expr = ParseExpr();
  if (At(kAssign)) Expected("`)` or `==`");
  Expect(kRightParen);
  return expr;
}

ast::Exprs Parser::ParseExprList() {
  ast::Exprs exprs;
  do {
    exprs.push_back(ParseExpr());
  } while (Accept(kComma));
  return exprs;
}

const ast::Expr* Parser::ParseBinary(int lowest_precedence) {
  Chain chain(*this);
  const Span start = Peek().span;
  const ast::Expr* left = ParseFactor();
  const auto next = [&] { return AtQueryComparison() ? kComparison : PrecedenceOf(Peek().kind); };
  while (next() >= lowest_precedence) {
    const Precedence precedence = next();
    const bool is_query_comparison = AtQueryComparison();
    const Token& op = is_query_comparison ? Peek() : Take();
    if (precedence >= kSum && At(kAssign) && !Peek().follows_space) {
      diagnostics_.Error(Join(op.span, Peek().span), "there is no `{0}=`; write `x = x {0} y`",
                         op.text);
      throw SyntaxError();
    }
    left = is_query_comparison ? ParseQueryComparison(start, left, precedence + 1)
                               : NewExpr(start, ast::Binary{op, left, ParseBinary(precedence + 1)});
    chain.AddLink();
    if (precedence == kComparison && next() == kComparison) {
      diagnostics_.Error(Peek().span, "comparisons do not chain; join them with `&&`");
      throw SyntaxError();
    }
  }
  return left;
}

const ast::Expr* Parser::ParseFactor() {
  Chain chain(*this);
  const Span start = Peek().span;
  const ast::Expr* factor = ParseOperand();
  while (const ast::Expr* longer = ParseSuffix(start, factor)) {
    factor = longer;
    chain.AddLink();
  }
  return factor;
}

// Null if `base` has no suffix.
const ast::Expr* Parser::ParseSuffix(Span start, const ast::Expr* base) {
  if (Accept(kDot)) return NewExpr(start, ast::Member{base, ParseMemberName()});
  if (At(kLeftParen)) return NewExpr(start, ParseCall(base));
  if (Accept(kLeftBracket)) {
    if (Accept(kRightBracket)) return NewExpr(start, ast::Subscript{base, nullptr, nullptr});
    const ast::Expr* begin = ParseExpr();
    const ast::Expr* end = Accept(kColon) ? ParseExpr() : nullptr;
    ExpectEndOfIndex();
    return NewExpr(start, ast::Subscript{base, begin, end});
  }
  if (!At(kLeftBrace) || is_query_) return nullptr;
  ast::Path function_type = ast::PathOf(*base);
  if (function_type.empty()) return nullptr;
  const ast::TypeExpr* type = NewType(start, ast::NamedType{std::move(function_type)});
  return NewExpr(start, ast::Function{type, ParseBlock()});
}

const ast::Expr* Parser::ParseOperand() {
  const Span start = Peek().span;
  switch (Peek().kind) {
    case kIdentifier:
      return NewExpr(start, ast::Identifier{ParseName().text});
    case kFormat:
      return NewExpr(start, ast::Identifier{Take().text});
    case kNumber:
    case kCharacter:
      return ParseLiteral();
    case kString:
      return is_query_ && !absl::ascii_isalpha(Peek().text[0]) ? ParseQueryText() : ParseLiteral();
    case kMinus:
      return Peek(1).kind == kNumber && !Peek(1).follows_space ? ParseLiteral() : ParseUnary();
    case kPlus:
    case kTilde:
    case kBang:
    case kNot:
      return ParseUnary();
    case kDollar:
      Take();
      return NewExpr(start, ast::Dollar{});
    case kLeftParen:
      return ParseParenthesized();
    case kLeftBrace:
      return NewExpr(start, ParseComposite());
    case kQuestion:
      if (is_query_) Expected("an expression, such as `c ? a : b`");
      return NewExpr(start, ParseBlockExpr());
    case kFunction:
      return NewExpr(start, ParseFunction());
    default:
      Expected("an expression");
  }
}

const ast::Expr* Parser::ParseUnary() {
  const Descent descent(*this);
  const Token& op = Take();
  // In a query, as in SQL, `not a == b` denies the comparison.
  const bool takes_comparison = is_query_ && op.kind == kNot;
  return NewExpr(op.span,
                 ast::Unary{op.kind, takes_comparison ? ParseBinary(kComparison) : ParseFactor()});
}

const ast::Expr* Parser::ParseLiteral() {
  const Span start = Peek().span;
  const bool is_negative = Accept(kMinus);
  const Token& token = Take();
  Result<LiteralValue> literal =
      token.kind == kNumber ? ReadNumber(token.text, is_negative) : ReadQuoted(token.text);
  if (!literal.ok()) {
    diagnostics_.Error(From(start), "{}", literal.status().message());
    return NewExpr(start, ast::Bad{});
  }
  if (const std::string_view escape = FindLostEscape(token.text); !escape.empty()) {
    diagnostics_.Warning(token.span,
                         warning::kLostEscape(Excerpt(escape), Excerpt(escape.substr(1))));
  }
  if (token.text[0] == 'T') return NewExpr(start, ast::TimeLiteral{std::move(literal->value.text)});
  return NewExpr(start, ast::Literal{literal->kind, std::move(literal->value)});
}

ast::Composite Parser::ParseComposite() {
  Take();
  ast::Composite composite = {.has_pairs = Accept(kColon)};
  if (composite.has_pairs && !At(kRightBrace)) Expected("`}`");
  while (!Accept(kRightBrace)) {
    composite.items.push_back(ParseExpr());
    if (composite.items.size() == 1) composite.has_pairs = At(kColon);
    if (composite.has_pairs) {
      Expect(kColon);
      composite.items.push_back(ParseExpr());
    }
    if (!Accept(kComma) && !At(kRightBrace)) Expected("`,` or `}`");
  }
  return composite;
}

ast::Call Parser::ParseCall(const ast::Expr* callee) {
  const std::string_view name = NameOf(*callee);
  const bool takes_type =
      (name == "convert" || name == "new" || name == "regex") && !variable_names_.contains(name);
  ast::Call call = {.callee = callee};
  Take();
  if (is_query_) ParseQueryArguments(call);
  if (is_query_ || Accept(kRightParen)) return call;
  do {
    call.arguments.push_back(ParseArgument(takes_type && call.arguments.empty()));
  } while (Accept(kComma));
  if (!Accept(kRightParen)) Expected("`,` or `)`");
  if (name == "___undefine" || name == "clearproto") NoteAssignment(*call.arguments[0].value);
  return call;
}

// Only the callee tells `{a: b}` the tuple type from `{a: b}` the map.
ast::Argument Parser::ParseArgument(bool wants_type) {
  const Span start = Peek().span;
  const bool is_type = At(kArray) || At(kMap) || At(kProto) || At(kParsedMessage) || At(kTable) ||
                       AtOptionalType() || (wants_type && (At(kLeftBrace) || At(kFunction)));
  if (is_type) return {.value = NewExpr(start, ast::TypeArgument{ParseType()})};

  ast::Argument argument;
  if (At(kSkip) || At(kSubmatch) || At(kRest)) argument.marker = Take();
  argument.value = ParseExpr();
  if (argument.marker && argument.marker->kind == kRest) NoteAssignment(*argument.value);
  return argument;
}

ast::Function Parser::ParseFunction() {
  const Token* first = &Peek();
  return {ParseType(), ParseBlock(), {first, &Peek()}};
}

ast::BlockExpr Parser::ParseBlockExpr() {
  Take();
  const bool was_in_block_expr = std::exchange(in_block_expr_, true);
  ast::BlockExpr block = {ParseBlock()};
  in_block_expr_ = was_in_block_expr;
  return block;
}

}  // namespace szl
