// The program as it is written. Names are not resolved, so `a.b` may yet be a field, a static
// member or a type in a package, and `f(x)` a call or a conversion.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <variant>
#include <vector>

#include "syntax/source.h"
#include "syntax/token.h"
#include "types/constant.h"
#include "types/type.h"

namespace szl::ast {

struct Expr;
struct Stmt;
struct TypeExpr;

// Nodes belong to the Program. A pointer is null where an optional part is left out.
using Exprs = std::vector<const Expr*>;
using Stmts = std::vector<const Stmt*>;

struct Name {
  std::string_view text;
  Span span;
};
using Path = std::vector<Name>;  // a.b.c

// Stands for something already reported as wrong.
struct Bad {};

// Declarations

// `name: type = initializer`. With no type, a null initializer means that it could not be parsed.
struct VariableDecl {
  Name name;
  bool is_static = false;
  const TypeExpr* type = nullptr;
  const Expr* initializer = nullptr;
};

// The type is null if it could not be parsed.
struct TypeDecl {
  Path name;
  const TypeExpr* type = nullptr;
};

// Types

// `name: type`, or only the type.
struct Component {
  Name name;
  const TypeExpr* type = nullptr;
};

// `component from "source" = default @ tag: words`
struct TupleField {
  Component component;
  const Expr* source = nullptr;  // The string after `from`.
  const Expr* default_value = nullptr;
  const Expr* tag = nullptr;
  std::vector<Name> words;
  Exprs json_names;  // The strings after the word `json`.
};

struct Clause {
  Span span;
  TokenKind keyword;  // file, proc or format
  Exprs arguments;
};

// `sort(column, -column)` or `limit(count, column)`
struct RankingClause {
  struct Key {
    Name name;
    bool is_descending = false;
  };

  Span span;
  const Expr* count = nullptr;
  std::vector<Key> columns;
};

// The `percentile(99)` of a group's field `p99: percentile(99) of float`.
struct Aggregate {
  Span span;
  Name name;
  Exprs parameters;
};

struct NamedType {
  Path path;
  bool skips_tuples = false;  // Written with a leading dot.
};
// `int enum {"NAME": number, ...}`
struct EnumType {
  Exprs names_and_numbers;
};
struct ArrayType {
  Component element;
};
struct OptionalType {
  const TypeExpr* held;
};
struct MapType {
  Component key;
  Component value;
};
struct TupleType {
  bool is_message = false;
  std::vector<std::variant<TupleField, VariableDecl, TypeDecl>> members;
};
struct ProtoType {
  const TypeExpr* tuple;
};
struct FunctionType {
  std::vector<Component> parameters;
  const TypeExpr* result = nullptr;
};
struct TableType {
  Name kind;
  const Expr* parameter = nullptr;
  std::vector<Component> indices;
  Component element;
  std::optional<Component> weight;
  std::vector<Aggregate> aggregates;  // If any: the element is a tuple, with a field for each.
  std::vector<Clause> clauses;
  std::optional<RankingClause> sort;
  std::optional<RankingClause> limit;
};

struct TypeExpr {
  Span span;
  std::variant<NamedType, EnumType, ArrayType, OptionalType, MapType, TupleType, ProtoType,
               FunctionType, TableType>
      node;
};

// Expressions

struct Literal {
  Kind kind;
  Constant value;
};
struct TimeLiteral {
  std::string text;
};
struct Identifier {
  std::string_view name;
};
struct Member {
  const Expr* base;
  Name name;
};
// A slice if it has an end. With no beginning either, it is the `t[]` of a table with no index.
struct Subscript {
  const Expr* base;
  const Expr* begin;
  const Expr* end;
};
struct Dollar {};
struct Unary {
  TokenKind op;
  const Expr* operand;
};
struct Binary {
  Token op;
  const Expr* left;
  const Expr* right;
};
// `condition ? then : otherwise`
struct Conditional {
  const Expr* condition;
  const Expr* then;
  const Expr* otherwise;
};
struct Argument {
  std::optional<Token> marker;  // skip, submatch or rest
  const Expr* value;
};
struct Call {
  const Expr* callee;
  std::vector<Argument> arguments;
  const Expr* filter = nullptr;  // In a query, the condition of `sum(x where condition)`.
};
// An argument that can only be a type, as in `new(array of int, 3, 0)`.
struct TypeArgument {
  const TypeExpr* type;
};
struct Composite {
  Exprs items;
  bool has_pairs = false;
};
// The type is null in `name: type { body }`, where the declaration has it.
struct Function {
  const TypeExpr* type;
  Stmts body;
  std::span<const Token> tokens;  // Of a literal that spells out its type.
};
struct BlockExpr {
  Stmts body;
};

struct Expr {
  Span span;
  std::variant<Bad, Literal, TimeLiteral, Identifier, Member, Subscript, Dollar, Unary, Binary,
               Conditional, Call, TypeArgument, Composite, Function, BlockExpr>
      node;
};

// Statements

struct Block {
  Stmts body;
};
struct Assign {
  const Expr* place;
  const Expr* value;
};
struct Increment {
  const Expr* place;
  int step;
};
struct Evaluate {
  const Expr* expr;
};
struct Emit {
  Path table;
  Exprs indices;
  const Expr* element = nullptr;
  const Expr* weight = nullptr;
};
struct If {
  const Expr* condition = nullptr;
  const Stmt* then = nullptr;
  const Stmt* otherwise = nullptr;
};
// for, while or do.
struct Loop {
  const Stmt* start = nullptr;
  const Expr* condition = nullptr;
  const Stmt* step = nullptr;
  const Stmt* body = nullptr;
  bool tests_first = true;
};
// `for (names in collection) body`
struct ForEach {
  std::vector<Name> names;
  const Expr* collection = nullptr;
  const Stmt* body = nullptr;
};
struct Finally {
  Stmts body;
};
struct Case {
  Exprs labels;
  Stmts body;
};
struct Switch {
  const Expr* tag = nullptr;
  std::vector<Case> cases;
  Stmts otherwise;
};
struct Quantifier {
  Name name;
  TokenKind kind;  // all, each or some
  const TypeExpr* type;
};
struct When {
  std::vector<Quantifier> quantifiers;
  const Expr* condition = nullptr;
  const Stmt* body = nullptr;
};
struct Break {};
struct Continue {};
struct Return {
  const Expr* value;
};
struct Yield {
  const Expr* value;
};

struct Stmt {
  Span span;
  std::variant<Bad, VariableDecl, TypeDecl, Block, Assign, Increment, Evaluate, Emit, If, Loop,
               ForEach, Finally, Switch, When, Break, Continue, Return, Yield>
      node;
};

// Where a tidy copy of the program would start a line.
struct LineBreak {
  const Token* token;
  int indent;
};

// One overload of an intrinsic.
struct Signature {
  FunctionType function;
  size_t required = 0;  // How many of the parameters are not optional.
  bool is_variadic = false;
};

struct Program {
  Stmts body;
  std::vector<Signature> signatures;  // In place of a body.
  // A variable whose name is not among these keeps its first value.
  std::unordered_set<std::string_view> assigned_names;
  std::vector<LineBreak> line_breaks;

  std::deque<TypeExpr> types;
  std::deque<Expr> exprs;
  std::deque<Stmt> stmts;
};

// `a.b.c` as a path. Empty for any other kind of expression.
Path PathOf(const Expr& expr);

// The expressions directly within one, but not a callee or any in a type or a statement.
Exprs OperandsOf(const Expr& expr);

// The `a` of `a[i].f`. Null if the expression does not start from a name in that way.
const Expr* RootOf(const Expr& expr);

}  // namespace szl::ast
