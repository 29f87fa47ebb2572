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

// In a pattern, a backslash stays one whatever the quotes.
Operand BindPattern(Context& context, const ast::Expr& expr);

// Fails if it is a constant that names a column, since SQL puts names in quotes.
Operand BindColumn(Context& context, const ast::Expr& expr);

const Term* BindCondition(Context& context, const ast::Expr& expr);

Operand BindName(Context& context, std::string_view name, Span span);

// The time at which the job started.
const Term* Now(Context& context);

// A static with a name like this one, so that the value is computed once and before any record.
const Term* Hoist(Context& context, std::string_view name, const Term* value);

// The expression's tokens, without their spacing.
std::string Written(const Context& context, const ast::Expr& expr);

// Whether it is written as a column of an earlier stage was, and can no longer be computed, as with
// `user.id` after `by user.id`. It then stands for that column.
bool RepeatsColumn(const Context& context, const ast::Expr& expr);

// The name of a column that has been given none.
std::string NameLike(const Context& context, const ast::Expr& expr);

// operators.cc

Operand BindUnary(Context& context, const ast::Unary& unary, Span span);
Operand BindBinary(Context& context, const ast::Binary& binary, Span span);

// The result of `build`, given `a` and `b` as one kind. If one is text of no type yet, the result's
// use decides which.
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
