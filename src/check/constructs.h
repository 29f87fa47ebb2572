// How the files of the checker call one another. The language's constructs nest freely, so they
// share one header. A function that returns an expression or a type reports its own errors, unless
// it says that it returns null.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/context.h"

namespace szl::check {

// names.cc

// Adds `symbol` to the innermost scope. It is returned even if the name is taken.
Symbol& Declare(CheckContext& context, Symbol symbol);
// A variable of the current frame, or a static, that is in no scope.
Symbol MakeVariable(CheckContext& context, ast::Name name, const Type* type,
                    bool is_static = false);
Symbol& DeclareVariable(CheckContext& context, ast::Name name, const Type* type,
                        bool is_static = false);
// What a path starts with, and the fields that it goes on to select. Null after an error.
struct Resolved {
  Symbol* symbol = nullptr;
  Span span;
  std::span<const ast::Name> fields;
};
Resolved ResolveValue(CheckContext& context, std::span<const ast::Name> path);
const Type* ResolveTypeName(CheckContext& context, const ast::NamedType& name);
Symbol* FindMember(CheckContext& context, const Type& tuple, const ast::Name& name);
// Null if there is none.
Symbol* FindName(CheckContext& context, std::string_view name);
// "; did you mean `x`?", or nothing.
std::string Suggestion(std::string_view name, std::span<const std::string_view> candidates);
const tree::Expr* UseSymbol(CheckContext& context, const Symbol& symbol, Span span);

// predeclared.cc

// Fills the outermost scope, and starts the program's own.
void Predeclare(CheckContext& context, Scope& program_scope);

// type.cc

// `declared` is the name that a type declaration gives to it, which the type itself may use.
const Type* ResolveType(CheckContext& context, const ast::TypeExpr& type,
                        Symbol* declared = nullptr);
// Anything but a table.
const Type* ResolveValueType(CheckContext& context, const ast::TypeExpr& type);
Field ResolveComponent(CheckContext& context, const ast::Component& component);
const Type* ResolveFunctionType(CheckContext& context, const ast::FunctionType& function,
                                Symbol* declared = nullptr);
// The first argument of convert(), new() or regex().
const Type* ResolveTypeArgument(CheckContext& context, const ast::Expr& argument);
Type* NewType(CheckContext& context, Kind kind, Symbol* declared);
void CheckTypeDecl(CheckContext& context, const ast::TypeDecl& declaration);
Symbol& DeclareTypeName(CheckContext& context, const ast::TypeDecl& declaration);

// tuple.cc

const Type* ResolveTuple(CheckContext& context, const ast::TypeExpr& type, Symbol* declared,
                         bool implies_tags = false);
// A tuple type that the program did not write.
const Type* MakeTuple(CheckContext& context, std::vector<Field> fields);
// Declares the messages that `statements` starts with, so that they can refer to one another.
void AnnounceMessages(CheckContext& context, std::span<const ast::Stmt* const> statements);

// proto_field.cc

void CheckProtoField(CheckContext& context, const ast::TupleField& syntax, Field& field);
// `proto type`
const Type* ImplyTags(CheckContext& context, const Type* type, Span span);

// table.cc

const Type* ResolveTable(CheckContext& context, const ast::TableType& table, Symbol* declared);
// Comes last, since a table may be declared within the tuple type that it holds.
void CheckTableColumns(CheckContext& context);
void DeclareTable(CheckContext& context, const Symbol& table);
void CheckEmit(CheckContext& context, const ast::Emit& emit, Span span);
void AppendEmit(CheckContext& context, const Symbol& table, tree::Emit values, Span span);

// table_ranking.cc

void CheckRanking(CheckContext& context, const ast::TableType& syntax, Type& table);

// declaration.cc

void CheckVariableDecl(CheckContext& context, const ast::VariableDecl& declaration, Span span);

// statement.cc

// These append to the current block, and declare in the current scope.
void CheckStatement(CheckContext& context, const ast::Stmt& statement);
void CheckStatements(CheckContext& context, std::span<const ast::Stmt* const> statements);
// In a scope of their own.
tree::Block CheckBlock(CheckContext& context, std::span<const ast::Stmt* const> statements);
tree::Block CheckBody(CheckContext& context, const ast::Stmt* body);
const tree::Expr* CheckCondition(CheckContext& context, const ast::Expr& condition);
// Something to assign to.
const tree::Expr* CheckPlace(CheckContext& context, const ast::Expr& place);
// As Require, for a place, which cannot be converted.
const tree::Expr* RequirePlace(CheckContext& context, const tree::Expr* place, const Type* type,
                               std::string_view role);

// for_each.cc

void CheckForEach(CheckContext& context, const ast::ForEach& loop, Span span);

// finally.cc

void CheckFinally(CheckContext& context, const ast::Finally& block, Span span);
// Finds the tables that each block reads and emits to, and reports any use of the record.
void CheckFinallyBlocks(CheckContext& context);
// The error for a block's use of a variable that is not static.
std::string UnseenByFinally(const Symbol& variable);

// table_read.cc

struct ReadableTable {
  size_t number;       // In tree::Program::tables.
  const Type* result;  // Of one key.
};
// `table` has a table type. Empty, after an error, if it cannot be read here.
std::optional<ReadableTable> CheckReadable(CheckContext& context, const tree::Expr* table);
// Applies as many of `subscripts`, the innermost first, as the table takes, and removes them.
const tree::Expr* CheckTableLookup(CheckContext& context, const tree::Expr* table,
                                   std::span<const ast::Expr* const>& subscripts);

// setting.cc

// The value that --set gives the static, or null if it gives none.
const tree::Expr* CheckSetting(CheckContext& context, const Symbol& variable);
// Reports each --set that names no static.
void CheckSettingsAreUsed(CheckContext& context);

// when.cc

void CheckWhen(CheckContext& context, const ast::When& when, Span span);

// function.cc

// `variable` is what it initializes. Only if `is_named` does string() give that name.
const tree::Expr* CheckFunction(CheckContext& context, const ast::Function& function,
                                const Type* type, Span span, std::string_view variable = "",
                                bool is_named = false);
const tree::Expr* CheckBlockExpr(CheckContext& context, const ast::BlockExpr& block, Span span);
void CheckReturn(CheckContext& context, const ast::Return& statement, Span span);
void CheckYield(CheckContext& context, const ast::Yield& statement, Span span);

// escape.cc

// Reports each function that could outlive a variable that it uses.
void CheckEscapes(CheckContext& context);

// clause_format.cc

// For the formatter of a file() or proc(): marks the arguments that no record can affect.
void MarkClauseArguments(CheckContext& context, tree::IntrinsicCall& call);

// static_order.cc

// Reports each static whose initializer could reach a static or table that does not exist yet.
void CheckStaticOrder(CheckContext& context);

// expression.cc

// The result may be an untyped composite, or a call that has no value.
const tree::Expr* CheckExpr(CheckContext& context, const ast::Expr& expr);
// The same, where an undefined value may well be meant.
const tree::Expr* CheckMaybeUndefined(CheckContext& context, const ast::Expr& expr);
const tree::Expr* CheckPath(CheckContext& context, const Resolved& path, Span span);

// operator.cc

const tree::Expr* CheckUnary(CheckContext& context, const ast::Unary& unary, Span span);
const tree::Expr* CheckBinary(CheckContext& context, const ast::Binary& binary, Span span);
// The same for operands that have been checked.
const tree::Expr* Combine(CheckContext& context, const Token& token, const tree::Expr* left,
                          const tree::Expr* right, Span span);

// optional.cc

// The type of `absent`, until its use gives it another.
const Type* UntypedAbsent();
// Each of these three returns an expression that is not optional as it is.
// An operand whose absence makes the operation absent. The operation must go through Lifted.
const tree::Expr* LiftOperand(CheckContext& context, const tree::Expr* expr);
const tree::Expr* UndefinedIfAbsent(CheckContext& context, const tree::Expr* expr);
const tree::Expr* ZeroIfAbsent(CheckContext& context, const tree::Expr* expr);
// As Coerce, but an optional `expr` for a plain `type` goes through LiftOperand.
const tree::Expr* CoerceOperand(CheckContext& context, const tree::Expr* expr, const Type* type);
// `operation`, made optional if LiftOperand changed one of its `operands`.
const tree::Expr* Lifted(CheckContext& context, const tree::Expr* operation,
                         const tree::Exprs& operands);
const tree::Expr* CheckConditional(CheckContext& context, const ast::Conditional& choice,
                                   Span span);

// coercion.cc

// A composite has no type until its use gives it one.
const tree::Expr* CheckComposite(CheckContext& context, const ast::Composite& composite, Span span);
bool IsUntyped(const tree::Expr* expr);
// `expr` as exactly `type`, or null if the language takes it for another.
const tree::Expr* Coerce(CheckContext& context, const tree::Expr* expr, const Type* type);
// The same, with an error such as "`role` must have type int, but ...".
const tree::Expr* Require(CheckContext& context, const tree::Expr* expr, const Type* type,
                          std::string_view role);
// `expr`, with a type taken from its items if it is untyped. Null if they suggest none.
const tree::Expr* InferType(CheckContext& context, const tree::Expr* expr,
                            bool may_be_tuple = true);
// The same, with an error for that or for no value.
const tree::Expr* RequireValue(CheckContext& context, const tree::Expr* expr,
                               bool may_be_tuple = true);
// The type that two alternatives can both be coerced to, by preference that of `a`. It is optional
// if either is. Null if there is none.
const Type* SharedType(CheckContext& context, const tree::Expr* a, const tree::Expr* b);
// "`x` has type int"
std::string Describe(const CheckContext& context, const tree::Expr* expr);

// conversion.cc

// `arguments` are the value and the parameters.
const tree::Expr* Convert(CheckContext& context, const Type* type, tree::Exprs arguments,
                          Span span);
const tree::Expr* CheckExplicitConversion(CheckContext& context, const Type* type,
                                          std::span<const ast::Argument> arguments, Span span);

// call.cc

const tree::Expr* CheckCall(CheckContext& context, const ast::Call& call, Span span);
tree::Exprs CheckArguments(CheckContext& context, std::span<const ast::Argument> arguments);
// Reports a count outside `fewest` to `most`.
bool CheckArgumentCount(CheckContext& context, std::string_view callee, size_t count, size_t fewest,
                        size_t most, Span span);
CallSite MakeCallSite(const CheckContext& context, const tree::Exprs& arguments,
                      const Type* result);
// Whether no error has been reported in the call's types, so that the library may be asked.
bool IsSound(const CallSite& site);

// intrinsic.cc

// Finds the overload that fits.
const tree::Expr* CallIntrinsic(CheckContext& context, const Intrinsic& intrinsic,
                                tree::Exprs arguments, Span span);
// For arguments that are known to fit.
const tree::Expr* ValidateCall(CheckContext& context, tree::IntrinsicCall call, const Type* result,
                               Span span);

// form.cc

// Null unless the intrinsic has rules that a signature cannot state.
const tree::Expr* CheckForm(CheckContext& context, const Intrinsic& intrinsic,
                            std::span<const ast::Argument> arguments, Span span);
// A call of format(), or of a hidden intrinsic like it. An absent argument makes it undefined,
// unless it `is_lifted`.
const tree::Expr* CheckFormat(CheckContext& context, std::string_view intrinsic,
                              std::span<const ast::Expr* const> arguments, Span span,
                              bool is_lifted = false);

// pattern.cc

// These two return null unless they are given a call of pattern(). `table` may be null.
const tree::Expr* CheckPatternIndex(CheckContext& context, const ast::Expr& index,
                                    const Symbol* table, size_t place);
const tree::Expr* CheckPatternComparison(CheckContext& context, const ast::Binary& binary,
                                         Span span);
// For a call anywhere else. Null if it is of another intrinsic.
const tree::Expr* RefusePatternValue(CheckContext& context, const Intrinsic& intrinsic, Span span);

// saw.cc

const tree::Expr* CheckSaw(CheckContext& context, const Intrinsic& intrinsic,
                           std::span<const ast::Argument> arguments, Span span);

}  // namespace szl::check
