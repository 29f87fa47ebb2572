// Types and declarations.
#include "syntax/parser.h"

namespace szl {

const ast::TypeExpr* Parser::ParseType() {
  const Descent descent(*this);
  const Span start = Peek().span;
  if (AtOptionalType()) {
    Take();
    return NewType(start, ast::OptionalType{ParseType()});
  }
  switch (Peek().kind) {
    case kIdentifier:
    case kDot:
      if (Peek().text == "int" && Peek(1).text == "enum" && Peek(2).kind == kLeftBrace) {
        Take();
        Take();
        return NewType(start, ast::EnumType{ParseComposite().items});
      }
      return NewType(start, ParseNamedType());
    case kArray:
      Take();
      Expect(kOf);
      return NewType(start, ast::ArrayType{ParseComponent()});
    case kMap:
      return NewType(start, ParseMapType());
    case kParsedMessage:
    case kLeftBrace:
      return NewType(start, ParseTupleType());
    case kProto:
      Take();
      return NewType(start, ast::ProtoType{ParseType()});
    case kFunction:
      return NewType(start, ParseFunctionType());
    case kTable:
      return NewType(start, ParseTableType());
    default:
      Expected("a type");
  }
}

// `optional` is no keyword, so a program may give that name to a type or a package of its own.
bool Parser::AtOptionalType() const {
  if (!AtWord("optional") || type_names_.contains("optional")) return false;
  const TokenKind next = Peek(1).kind;
  return next == kIdentifier || next == kLeftBrace || next == kArray || next == kMap ||
         next == kProto || next == kParsedMessage || next == kFunction || next == kTable;
}

ast::NamedType Parser::ParseNamedType() {
  ast::NamedType type;
  type.skips_tuples = Accept(kDot);
  type.path.push_back(ParseName());
  for (Chain chain(*this); Accept(kDot); chain.AddLink()) type.path.push_back(ParseMemberName());
  return type;
}

ast::Component Parser::ParseComponent() {
  ast::Component component;
  if (Peek(1).kind == kColon) {
    component.name = ParseName();
    Take();
  }
  component.type = ParseType();
  return component;
}

// A keyword may name a tuple's field or a table's column, since data has such names.
ast::Component Parser::ParseColumn() {
  ast::Component component;
  if (Peek(1).kind == kColon) {
    component.name = ParseMemberName();
    Take();
  }
  component.type = ParseType();
  return component;
}

ast::MapType Parser::ParseMapType() {
  Take();
  Expect(kLeftBracket);
  const ast::Component key = ParseComponent();
  Expect(kRightBracket);
  Expect(kOf);
  return {key, ParseComponent()};
}

ast::TupleType Parser::ParseTupleType() {
  ast::TupleType tuple;
  tuple.is_message = Accept(kParsedMessage);
  Expect(kLeftBrace);
  const bool is_spread = Peek().starts_line;
  ++indent_;
  while (!At(kRightBrace)) {
    if (is_spread) BreakLine();
    const bool names_field = Peek(1).kind == kColon;
    if (At(kType) && !names_field) {
      tuple.members.emplace_back(ParseTypeDecl());
    } else if (At(kStatic) && !names_field) {
      tuple.members.emplace_back(ParseVariableDecl());
    } else {
      tuple.members.emplace_back(ParseTupleField());
    }
    if (!Accept(kComma) && !At(kRightBrace)) Expected("`,` or `}`");
  }
  --indent_;
  if (is_spread) BreakLine();
  Take();
  return tuple;
}

ast::TupleField Parser::ParseTupleField() {
  ast::TupleField field;
  field.component = ParseColumn();
  if (AtWord("from")) {
    Take();
    if (!At(kString)) Expected("the field's name in the record, in quotes");
    field.source = ParseLiteral();
  }
  if (Accept(kAssign)) field.default_value = ParseExpr();
  if (!Accept(kAt)) return field;

  if (!At(kNumber) && !(At(kMinus) && Peek(1).kind == kNumber)) Expected("a tag number");
  field.tag = ParseLiteral();
  if (!Accept(kColon)) return field;
  do {
    field.words.push_back(ParseMemberName());
    while (field.words.back().text == "json" && At(kString)) {
      field.json_names.push_back(ParseLiteral());
    }
  } while ((At(kIdentifier) || IsKeyword(Peek().kind)) && Peek(1).kind != kColon);
  return field;
}

ast::FunctionType Parser::ParseFunctionType() {
  ast::FunctionType function;
  Take();
  Expect(kLeftParen);
  if (!At(kRightParen)) {
    do {
      const ast::Name name = ParseName();
      variable_names_.insert(name.text);
      Expect(kColon);
      function.parameters.push_back({name, ParseType()});
    } while (Accept(kComma));
  }
  Expect(kRightParen);
  if (Accept(kColon)) function.result = ParseType();
  return function;
}

ast::Signature Parser::ParseSignature() {
  ast::Signature signature;
  Expect(kLeftParen);
  while (!Accept(kRightParen)) {
    if (At(kDot)) {
      while (Accept(kDot)) signature.is_variadic = true;
      continue;
    }
    const ast::Name name = ParseMemberName();
    if (!Accept(kQuestion)) ++signature.required;
    Expect(kColon);
    signature.function.parameters.push_back({name, ParseType()});
    Accept(kComma);
  }
  if (Accept(kColon)) signature.function.result = ParseType();
  return signature;
}

ast::TableType Parser::ParseTableType() {
  ast::TableType table;
  Take();
  if (!At(kIdentifier)) Expected("a kind of table, such as `sum`");
  table.kind = ParseName();
  if (At(kLeftParen)) table.parameter = ParseParenthesized();
  while (Accept(kLeftBracket)) {
    table.indices.push_back(ParseColumn());
    ExpectEndOfIndex();
  }
  Expect(kOf);
  table.element = table.kind.text == "group" && AtAggregates()
                      ? ast::Component{.type = ParseAggregates(table.aggregates)}
                      : ParseColumn();
  if (Accept(kWeight)) table.weight = ParseColumn();
  while (At(kFile) || At(kProc) || At(kFormat)) table.clauses.push_back(ParseClause());
  table.sort = ParseRankingClause("sort");
  table.limit = ParseRankingClause("limit");
  if (AtWord("sort") && !table.sort) Expected("`;`, since `sort` comes before `limit`");
  return table;
}

// A plugin's kind may be named `group` too, and hold an ordinary tuple.
bool Parser::AtAggregates() const {
  return At(kLeftBrace) && Peek(2).kind == kColon && Peek(3).kind == kIdentifier &&
         (Peek(4).kind == kOf || Peek(4).kind == kLeftParen);
}

// Returns the tuple of what the aggregates take.
const ast::TypeExpr* Parser::ParseAggregates(std::vector<ast::Aggregate>& aggregates) {
  const Span start = Take().span;
  const bool is_spread = Peek().starts_line;
  ast::TupleType tuple;
  ++indent_;
  while (!At(kRightBrace)) {
    if (is_spread) BreakLine();
    const ast::Name field = ParseMemberName();
    Expect(kColon);
    if (!At(kIdentifier)) Expected("an aggregate, such as `sum`");
    ast::Aggregate aggregate = {.name = ParseName()};
    if (Accept(kLeftParen)) {
      aggregate.parameters = ParseExprList();
      Expect(kRightParen);
    }
    aggregate.span = From(aggregate.name.span);
    aggregates.push_back(std::move(aggregate));
    Expect(kOf);
    tuple.members.emplace_back(ast::TupleField{.component = {field, ParseType()}});
    if (!Accept(kComma) && !At(kRightBrace)) Expected("`,` or `}`");
  }
  --indent_;
  if (is_spread) BreakLine();
  Take();
  return NewType(start, std::move(tuple));
}

std::optional<ast::RankingClause> Parser::ParseRankingClause(std::string_view word) {
  if (!AtWord(word) || Peek(1).kind != kLeftParen) return std::nullopt;
  const Span start = Take().span;
  Take();
  const bool is_sort = word == "sort";
  ast::RankingClause clause;
  if (!is_sort) clause.count = ParseExpr();
  if (is_sort || Accept(kComma)) {
    do {
      const bool is_descending = is_sort && Accept(kMinus);
      clause.columns.push_back({ParseMemberName(), is_descending});
    } while (Accept(kComma));
  }
  Expect(kRightParen);
  clause.span = From(start);
  return clause;
}

ast::Clause Parser::ParseClause() {
  const Token& keyword = Take();
  Expect(kLeftParen);
  ast::Exprs arguments = ParseExprList();
  Expect(kRightParen);
  return {From(keyword.span), keyword.kind, std::move(arguments)};
}

ast::TypeDecl Parser::ParseTypeDecl() {
  Take();
  ast::TypeDecl declaration = {.name = {ParseName()}};
  while (Accept(kDot)) declaration.name.push_back(ParseMemberName());
  type_names_.insert(declaration.name.back().text);
  Expect(kAssign);
  declaration.type = ParseType();
  return declaration;
}

ast::VariableDecl Parser::ParseVariableDecl() {
  ast::VariableDecl declaration;
  declaration.is_static = Accept(kStatic);
  declaration.name = ParseName();
  variable_names_.insert(declaration.name.text);
  Expect(kColon);
  if (!At(kAssign)) declaration.type = ParseType();
  if (Accept(kAssign)) {
    declaration.initializer = ParseExpr();
  } else if (At(kLeftBrace)) {
    declaration.initializer = NewExpr(declaration.type->span, ast::Function{nullptr, ParseBlock()});
  }
  return declaration;
}

}  // namespace szl
