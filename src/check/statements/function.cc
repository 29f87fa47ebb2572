// Function literals and `?{ ... }`, and the statements that end them.
#include <algorithm>

#include "base/overloaded.h"
#include "base/warnings.h"
#include "check/constructs.h"
#include "intrinsics/intrinsic.h"
#include "syntax/printer.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

// For a warning, so it says no when in doubt: a loop or an assertion may be meant never to end.
bool PlainlyReachesEnd(const tree::Block& block) {
  const auto passes = Overloaded{
      [](const tree::Return&) { return false; },
      [](const tree::Loop& loop) {
        return loop.tests_first && loop.condition != nullptr && !ConstantOf(loop.condition);
      },
      [](const tree::Evaluate& evaluate) {
        const auto* call = std::get_if<tree::IntrinsicCall>(&evaluate.expr->node);
        return call == nullptr || call->intrinsic->name != "assert";
      },
      [](const tree::Scope& scope) { return PlainlyReachesEnd(scope.body); },
      [](const tree::If& branch) {
        return PlainlyReachesEnd(branch.then) || PlainlyReachesEnd(branch.otherwise);
      },
      [](const tree::Switch& choice) {
        return PlainlyReachesEnd(choice.otherwise) ||
               std::ranges::any_of(choice.cases, PlainlyReachesEnd, &tree::Case::body);
      },
      [](const auto&) { return true; },
  };
  return std::ranges::all_of(
      block, [&](const tree::Stmt* stmt) { return std::visit(passes, stmt->node); });
}

std::string TextOf(const CheckContext& context, const ast::Function& function, Span span) {
  if (function.tokens.empty()) return std::string(context.Text(span));
  return PrintSource(function.tokens, context.syntax->line_breaks);
}

}  // namespace

const tree::Expr* CheckFunction(CheckContext& context, const ast::Function& syntax,
                                const Type* type, Span span, std::string_view variable,
                                bool is_named) {
  if (IsError(type)) return context.build.Error(span);
  if (type->kind != Kind::kFunction) {
    return context.Error(span, "only a function type can have a body, and {} is not one",
                         Spell(*type));
  }
  tree::Function& function = context.output.tree.functions.emplace_back(
      tree::Function{.name = std::string(variable), .type = type, .span = span});
  function.text = is_named ? function.name : TextOf(context, syntax, span);

  Detour detour(context);
  detour.OpenFrame(&function);
  detour.OpenScope();
  context.at.block = &function.body;
  for (const Field& parameter : type->fields) {
    function.parameters.push_back(
        DeclareVariable(context, {parameter.name, span}, parameter.type).variable);
  }
  CheckStatements(context, syntax.body);
  if (type->element.type != VoidType() && PlainlyReachesEnd(function.body)) {
    context.diagnostics.Warning(span, warning::kNoReturn());
  }
  return context.build.Expr(span, type, tree::FunctionLiteral{&function});
}

const tree::Expr* CheckBlockExpr(CheckContext& context, const ast::BlockExpr& block, Span span) {
  const Detour detour(context);
  const int broken_before = context.broken_statements;
  const Type* type = nullptr;
  context.at.block_expr_type = &type;
  context.at.break_target = context.at.continue_target = nullptr;
  context.at.subscripted = nullptr;
  tree::Block body = CheckBlock(context, block.body);
  if (type != nullptr) return context.build.Expr(span, type, tree::BlockExpr{std::move(body)});
  if (context.broken_statements > broken_before) return context.build.Error(span);
  return context.Error(span, "`?{{` needs a `result` statement to give it a value");
}

void CheckReturn(CheckContext& context, const ast::Return& statement, Span span) {
  const Frame& frame = *context.at.frame;
  const Type* result = frame.function == nullptr ? VoidType() : frame.function->type->element.type;
  const tree::Expr* value =
      statement.value == nullptr ? nullptr : CheckMaybeUndefined(context, *statement.value);
  if (frame.function == nullptr && frame.outer != nullptr) {
    context.Error(span, "the initializer of a static cannot `return`; use `result`");
  } else if (value == nullptr) {
    if (result != VoidType() && !IsError(result)) {
      context.Error(span, "this `return` needs a value of type {}", Spell(*result));
    }
  } else if (result == VoidType()) {
    context.Error(value->span, "{} has no result, so `return` takes no value",
                  frame.function == nullptr ? "the program" : "this function");
  } else {
    value = Require(context, value, result, "the function's result");
  }
  context.Append(span, tree::Return{value});
}

void CheckYield(CheckContext& context, const ast::Yield& statement, Span span) {
  const tree::Expr* value = CheckMaybeUndefined(context, *statement.value);
  const Type** type = context.at.block_expr_type;
  if (type == nullptr) {
    ++context.broken_statements;
    context.Error(span, "`result` cannot leave a function; use `return`");
  } else if (*type == nullptr) {
    value = RequireValue(context, value);
    if (value->type->kind == Kind::kTable) value = context.Error(span, "a table is not a value");
    *type = value->type;
  } else {
    value = Require(context, value, *type, "like the first, this result");
  }
  context.Append(span, tree::Yield{value});
}

}  // namespace szl::check
