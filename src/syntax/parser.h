// Recursive descent, shared by parse_*.cc. A syntax error unwinds to the innermost statement, which
// is skipped as a whole.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "syntax/ast.h"
#include "syntax/diagnostics.h"
#include "syntax/parse.h"
#include "syntax/token.h"

namespace szl {

class Parser {
 public:
  Parser(std::span<const Token> tokens, Diagnostics& diagnostics)
      : tokens_(tokens), diagnostics_(diagnostics) {}

  ast::Program ParseProgram();
  ast::Program ParseSignatures();
  ast::Query ParseQuery();

 private:
  using enum TokenKind;

  // Both are thrown after the error is reported. Only the first is recovered from.
  struct SyntaxError {};
  struct TooTall {};

  // Counts towards kMaxHeight while the parser is within a node.
  class Descent {
   public:
    explicit Descent(Parser& parser, int cost = kNestingCost);
    Descent(const Descent&) = delete;
    ~Descent() { parser_.depth_ -= cost_; }

   private:
    Parser& parser_;
    int cost_;
  };

  // `a + b + c` is parsed by a loop, but each link puts all that came before it one level down.
  class Chain {
   public:
    explicit Chain(Parser& parser)
        : parser_(parser), outer_height_(std::exchange(parser.height_, parser.depth_)) {}
    Chain(const Chain&) = delete;
    ~Chain() { parser_.height_ = std::max(parser_.height_, outer_height_); }

    void AddLink() { parser_.Reach(parser_.height_ + 1); }

   private:
    Parser& parser_;
    int outer_height_;
  };

  // parser.cc
  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  bool At(TokenKind kind) const { return Peek().kind == kind; }
  // For a word that is a keyword in some places, and a name in all others.
  bool AtWord(std::string_view word, size_t ahead = 0) const {
    return Peek(ahead).kind == kIdentifier && Peek(ahead).text == word;
  }
  const Token& Take();
  bool Accept(TokenKind kind);
  void Expect(TokenKind kind);
  void ExpectEndOfIndex();
  void ExpectSemicolon();
  ast::Name ParseName();
  ast::Name ParseMemberName();
  [[noreturn]] void Expected(std::string_view what);
  void Reach(int height);
  void BreakLine() { program_.line_breaks.push_back({&Peek(), indent_}); }
  void NoteAssignment(const ast::Expr& place);
  const ast::Stmt* Recover(size_t start);
  void SkipStatement(size_t start);
  bool ContinuesStatement() const;

  // From `start` to the end of the last token taken.
  Span From(Span start) const { return Join(start, tokens_[at_ - 1].span); }
  const ast::TypeExpr* NewType(Span start, decltype(ast::TypeExpr::node) node);
  const ast::Expr* NewExpr(Span start, decltype(ast::Expr::node) node);
  const ast::Stmt* NewStmt(Span start, decltype(ast::Stmt::node) node);

  // parse_type.cc
  const ast::TypeExpr* ParseType();
  bool AtOptionalType() const;
  ast::NamedType ParseNamedType();
  ast::Component ParseComponent();
  ast::Component ParseColumn();
  ast::MapType ParseMapType();
  ast::TupleType ParseTupleType();
  ast::TupleField ParseTupleField();
  ast::FunctionType ParseFunctionType();
  ast::Signature ParseSignature();
  ast::TableType ParseTableType();
  bool AtAggregates() const;
  const ast::TypeExpr* ParseAggregates(std::vector<ast::Aggregate>& aggregates);
  ast::Clause ParseClause();
  std::optional<ast::RankingClause> ParseRankingClause(std::string_view word);
  ast::TypeDecl ParseTypeDecl();
  ast::VariableDecl ParseVariableDecl();

  // parse_expr.cc
  const ast::Expr* ParseExpr();
  const ast::Expr* ParseParenthesized();
  ast::Exprs ParseExprList();
  const ast::Expr* ParseBinary(int lowest_precedence);
  const ast::Expr* ParseFactor();
  const ast::Expr* ParseSuffix(Span start, const ast::Expr* base);
  const ast::Expr* ParseOperand();
  const ast::Expr* ParseUnary();
  const ast::Expr* ParseLiteral();
  ast::Composite ParseComposite();
  ast::Call ParseCall(const ast::Expr* callee);
  ast::Argument ParseArgument(bool wants_type);
  ast::Function ParseFunction();
  ast::BlockExpr ParseBlockExpr();
  bool AtResult() const { return in_block_expr_ && AtWord("result"); }

  // parse_query.cc
  bool AtQueryWord(std::string_view word, size_t ahead = 0) const;
  bool AcceptQueryWord(std::string_view word);
  decltype(ast::Stage::node) ParseStage();
  ast::ColumnsStage ParseColumnsStage();
  std::vector<ast::NamedExpr> ParseNamedExprs();
  const ast::Expr* ParseExprOrStar();
  ast::EachStage ParseEachStage();
  ast::ExtractStage ParseExtractStage();
  ast::JoinStage ParseJoinStage();
  ast::SortStage ParseSortStage();
  ast::LimitStage ParseLimitStage();
  bool AtQueryComparison() const;
  const ast::Expr* ParseQueryComparison(Span start, const ast::Expr* left, int operand_precedence);
  void ParseQueryArguments(ast::Call& call);
  const ast::Expr* ParseQueryText();

  // parse_stmt.cc
  ast::Stmts ParseBlock();
  ast::Stmts ParseStatements();
  const ast::Stmt* ParseStatement();
  const ast::Stmt* ParseBody();
  const ast::Stmt* ParseAnyStatement();
  const ast::Stmt* ParseTerminated();
  const ast::Stmt* ParseSimple();
  const ast::Stmt* ParseIf();
  ast::Emit ParseEmit();
  ast::Loop ParseFor();
  bool AtForEach() const;
  ast::ForEach ParseForEach();
  bool AtFinally() const;
  ast::Loop ParseWhile();
  ast::Loop ParseDo();
  ast::Switch ParseSwitch();
  ast::Stmts ParseCaseBody();
  ast::When ParseWhen();
  ast::Quantifier ParseQuantifier();

  const std::span<const Token> tokens_;
  Diagnostics& diagnostics_;
  ast::Program program_;
  size_t at_ = 0;
  int depth_ = 0;   // Of the node being parsed.
  int height_ = 0;  // The greatest depth within the innermost Chain.
  int indent_ = 0;
  bool in_block_expr_ = false;  // Where `result` is a keyword.
  bool is_query_ = false;
  bool reported_end_ = false;
  std::unordered_set<std::string_view> variable_names_;
  std::unordered_set<std::string_view> type_names_;
};

}  // namespace szl
