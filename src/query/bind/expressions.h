// The expressions of a query. Each file named here binds one sort of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "intrinsics/intrinsic.h"
#include "query/bind/context.h"
#include "syntax/ast.h"

namespace szl::query {

// expressions.cc

Operand Bind(Context& context, const ast::Expr& expr);

// Like Bind, but backslashes in a quoted literal are kept as written, whatever the quotes.
Operand BindPattern(Context& context, const ast::Expr& expr);

// Like Bind, but rejects a quoted string that equals a column's name: a user of SQL would mean the
// column.
Operand BindColumn(Context& context, const ast::Expr& expr);

const Term* BindCondition(Context& context, const ast::Expr& expr);

Operand BindName(Context& context, std::string_view name, Span span);

// The time at which the job started.
const Term* Now(Context& context);

// Puts the value in a static variable, so that it is computed once, before any record is read.
const Term* Hoist(Context& context, std::string_view name, const Term* value);

// The expression's tokens, without their spacing.
std::string Written(const Context& context, const ast::Expr& expr);

// Whether the expression repeats the text of an earlier stage's column and its inputs are out of
// scope, as with `user.id` after `by user.id`. It then refers to that column.
bool RepeatsColumn(const Context& context, const ast::Expr& expr);

// The default name of a column, derived from its expression.
std::string NameLike(const Context& context, const ast::Expr& expr);

// operators.cc

Operand BindUnary(Context& context, const ast::Unary& unary, Span span);
Operand BindBinary(Context& context, const ast::Binary& binary, Span span);

// Converts `a` and `b` to a common kind and passes them to `build`. If one is untyped text, the
// kind is decided later, by how the result is used.
Operand BindChoice(Context& context, const Operand& a, const Operand& b, Span span,
                   std::function<const Term*(const Term* a, const Term* b)> build);

// calls.cc

Operand BindCall(Context& context, const ast::Call& call, Span span);

// templates.cc

// These two return null unless they are given a call of pattern().
const Term* BindTemplateKey(Context& context, const ast::Expr& expr);
const Term* BindTemplateTest(Context& context, const ast::Binary& binary);
// For a call anywhere else.
[[noreturn]] void RefusePatternValue(const Context& context, Span span);

// overloads.cc

// A call of the intrinsic's signature that suits the arguments best.
const Term* CallIntrinsic(Context& context, const Intrinsic& intrinsic,
                          std::span<const Operand> arguments, Span span);

// Empty if it has no such parameter.
std::string NameOfParameter(const Intrinsic& intrinsic, size_t position);

}  // namespace szl::query
