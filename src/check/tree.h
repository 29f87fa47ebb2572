// The checked program: names are resolved, every expression has a type, and nothing is implicit.
// `when`, `for (x in a)`, saw's `rest`, tables' clauses and statics in inner scopes have become
// simpler things.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <variant>
#include <vector>

#include "intrinsics/call_site.h"
#include "syntax/source.h"
#include "types/constant.h"
#include "types/type.h"

namespace szl {

struct Intrinsic;

namespace tree {

struct Expr;
struct Stmt;
struct Function;

// Nodes belong to the Program. An expression may appear in several places.
using Exprs = std::vector<const Expr*>;
using Block = std::vector<const Stmt*>;

// Each is a parameter of one function, or the subject of one Declare or DeclareTable.
struct Variable {
  std::string name;
  const Type* type = nullptr;
  Span span;
  bool is_static = false;
};

struct Function {
  std::string name;  // Of the variable that it initialises; empty if there is none.
  const Type* type = nullptr;
  Span span;
  std::vector<const Variable*> parameters;
  Block body;
  std::string text;  // What string() makes of it.
};

enum class UnaryOp : uint8_t { kNegate, kNot, kComplement, kLength };

enum class BinaryOp : uint8_t {
  kAdd,  // Also joins strings, bytes and arrays.
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kShiftLeft,
  kShiftRight,
  kBitAnd,  // Also `and`, which evaluates both sides.
  kBitOr,   // Also `or`.
  kBitXor,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kAndThen,  // &&
  kOrElse,   // ||
};

struct Literal {
  Constant value;
};
struct VariableRef {
  const Variable* variable;
};
struct FunctionLiteral {
  const Function* function;
};

// What the driver supplies. If a program may assign to `input`, that is a variable which main
// initialises with this.
struct RecordPart {
  enum Which : uint8_t { kInput, kInputKey, kInputFile } which;
};

// An array's elements, a tuple's fields, a map's keys and values in turn, or the ints that make a
// string or bytes value.
struct Composite {
  Exprs items;
};

struct Select {
  const Expr* tuple;
  size_t field;
};
struct Index {
  const Expr* base;
  const Expr* index;
};
struct Slice {
  const Expr* base;
  const Expr* begin;
  const Expr* end;
};
// `$`: the length of the base of the innermost Index or Slice whose subscript this is in.
struct Dollar {};

struct Unary {
  UnaryOp op;
  const Expr* operand;
};
// Both sides have one type, except where a duration moves a time or is scaled by a number. Only
// `&&` and `||` take optional values.
struct Binary {
  BinaryOp op;
  const Expr* left;
  const Expr* right;
};

struct Call {
  const Expr* callee;
  Exprs arguments;
};
// `markers` is empty, or has an entry for each argument.
struct IntrinsicCall {
  const Intrinsic* intrinsic;
  Exprs arguments;
  std::vector<Marker> markers;
};
// The value, then the parameters. The target is the expression's type.
struct Convert {
  Exprs arguments;
};

struct Defined {
  const Expr* operand;
};  // def()
struct Fallback {
  const Expr* value;
  const Expr* fallback;
};  // orelse()
// `condition ? then : otherwise`
struct Conditional {
  const Expr* condition;
  const Expr* then;
  const Expr* otherwise;
};

struct Absent {};

// An optional value: that of `body`, unless an operand of `body` leaves it absent. So `a + 1`, for
// an optional `a`, is Lift{Binary{Unwrap{a, kLeaveLift}, 1}}. The body may be optional itself.
struct Lift {
  const Expr* body;
};

// The plain value of an optional one.
struct Unwrap {
  enum class IfAbsent : uint8_t {
    kLeaveLift,  // The innermost Lift is absent.
    kFail,       // The result is undefined.
    kZero,       // The result is false, or empty.
  };

  const Expr* operand;
  IfAbsent if_absent;
  std::string name;  // For kFail: what the cause calls the operand.
};

// present(), of an optional operand.
struct Present {
  const Expr* operand;
};

struct InProto {
  const Expr* tuple;
  size_t field;
};
// Reads a finished table, in a `finally` block. A key's position counts from 0, in key order.
struct ReadTable {
  enum class What : uint8_t {
    kResultOfKey,  // The arguments are the indices.
    kHasKeyAt,     // For this and the rest, the argument is a position.
    kIndexAt,
    kResultAt,
  };

  What what;
  size_t table;  // An index into Program::tables.
  Exprs arguments;
  size_t index = 0;  // Which of the key's indices kIndexAt gives.
};
// `?{ ... }`, which a Yield ends.
struct BlockExpr {
  Block body;
};

struct Expr {
  const Type* type = nullptr;
  Span span;
  std::variant<Literal, VariableRef, FunctionLiteral, RecordPart, Composite, Select, Index, Slice,
               Dollar, Unary, Binary, Call, IntrinsicCall, Convert, Defined, Fallback, Conditional,
               Absent, Lift, Unwrap, Present, InProto, ReadTable, BlockExpr>
      node;
};

// `stdout` and the other predeclared tables are declared like any other.
struct Table {
  const Variable* variable = nullptr;  // A static.
  const Expr* parameter = nullptr;     // The int in `top(10)`, if there is one.
  bool is_predeclared = false;
};

// Without an initialiser, the variable becomes undefined.
struct Declare {
  const Variable* variable;
  const Expr* initializer;
};
struct DeclareTable {
  size_t table;
};  // An index into Program::tables.

// A place is a VariableRef under any number of Select, Index and Slice.
struct Assign {
  const Expr* place;
  const Expr* value;
};
struct Increment {
  const Expr* place;
  int step;
};
struct ClearProto {
  const Expr* place;
  size_t field;
};  // The place is the tuple.
struct Undefine {
  const Variable* variable;
};

struct Evaluate {
  const Expr* expr;
};

struct Emit {
  const Expr* table;
  Exprs indices;
  const Expr* element;
  const Expr* weight;  // May be null.
  // The table's file() or proc() clause, and its format() clause, if it has them. Each is a
  // variable that holds a function from the indices and the element to a string. It is static
  // unless the clause uses a variable that is not.
  const Expr* destination;
  const Expr* format;
};

struct If {
  const Expr* condition;
  Block then;
  Block otherwise;
};

// Any loop. What a `for` does first comes before it, as a statement of its own.
struct Loop {
  const Expr* condition;  // May be null.
  bool tests_first;       // False for do-while.
  Block body;
  Block step;
};

struct Case {
  Exprs labels;
  Block body;
};
struct Switch {
  const Expr* tag;
  std::vector<Case> cases;
  Block otherwise;
};

// A group of statements, such as those that a `when` becomes.
struct Scope {
  Block body;
};

struct Break {
  const Stmt* target;
};  // Leaves an enclosing Loop, Switch or Scope.
struct Continue {
  const Stmt* target;
};  // Goes to the step of an enclosing Loop.
struct Return {
  const Expr* value;
};  // May be null.
struct Yield {
  const Expr* value;
};  // `result`, for the innermost BlockExpr.

struct Stmt {
  Span span;
  std::variant<Declare, DeclareTable, Assign, Increment, ClearProto, Undefine, Evaluate, Emit, If,
               Loop, Switch, Scope, Break, Continue, Return, Yield>
      node;
};

// Runs once, after the tables of all records and of earlier blocks have been merged.
struct FinallyBlock {
  const Expr* code;  // A FunctionLiteral with no parameters, which uses only statics.
  // Indices into Program::tables. No table is in both.
  std::vector<size_t> reads;
  std::vector<size_t> emits_to;
};

struct Program {
  Block statics;  // Declares every static and table, from whatever scope, in order. Runs once.
  Block main;     // Runs for each record.
  std::vector<FinallyBlock> finally_blocks;
  std::vector<Table> tables;

  TypePool types;
  std::deque<Variable> variables;
  std::deque<Function> functions;
  std::deque<Expr> exprs;
  std::deque<Stmt> stmts;
};

}  // namespace tree
}  // namespace szl
