// Variable declarations. A name is in scope from its colon on, but has no type, and so cannot be
// used, until its initializer ends. The exception is a function, which may call itself.
#include "check/constructs.h"
#include "check/expressions/evaluate.h"
#include "check/expressions/fold.h"

namespace szl::check {
namespace {

void SetType(Symbol& symbol, const Type* type) { symbol.type = symbol.variable->type = type; }

const tree::Expr* CheckFunctionInitializer(CheckContext& context, const ast::Expr& initializer,
                                           const Type* declared, Symbol& symbol) {
  const auto& function = std::get<ast::Function>(initializer.node);
  const Type* type = function.type == nullptr ? declared : ResolveType(context, *function.type);
  SetType(symbol, declared == nullptr ? type : declared);
  // As in the original, `f: T = function...` counts as a literal with no name.
  const bool is_named = declared == nullptr || function.type == nullptr;
  return CheckFunction(context, function, type, initializer.span, symbol.name, is_named);
}

const tree::Expr* RequireOwnType(CheckContext& context, const tree::Expr* value,
                                 const Symbol& symbol) {
  if (IsUntyped(value)) {
    return context.Error(value->span, "a composite has no type of its own: write `{}: TYPE = ...`",
                         symbol.name);
  }
  if (value->type->kind == Kind::kTable) {
    return context.Error(value->span, "a table cannot be copied; pass it to a function instead");
  }
  return RequireValue(context, value);
}

// `declared` is null in `name := value`. Only here does the language convert without being asked.
const tree::Expr* CheckInitializer(CheckContext& context, const ast::Expr& initializer,
                                   const Type* declared, Symbol& symbol) {
  const tree::Expr* value = std::holds_alternative<ast::Function>(initializer.node)
                                ? CheckFunctionInitializer(context, initializer, declared, symbol)
                                : CheckMaybeUndefined(context, initializer);
  if (declared == nullptr) return RequireOwnType(context, value, symbol);
  if (declared->kind == Kind::kTable) {
    return context.Error(value->span, "a table takes no initial value");
  }
  const tree::Expr* same = Coerce(context, value, declared);
  if (same != nullptr) return same;
  if (value->type != UntypedAbsent()) value = Convert(context, declared, {value}, value->span);
  return Require(context, value, declared, "the initial value");
}

// Uses of a constant become literals, so that patterns and formats can be compiled once.
void Propagate(CheckContext& context, Symbol& symbol, const tree::Expr* value) {
  if (symbol.variable->is_static) value = EvaluateText(context, value);
  const Constant* constant = ConstantOf(value);
  const bool may_change =
      !symbol.variable->is_static && context.syntax->assigned_names.contains(symbol.name);
  if (constant != nullptr && constant->text.size() <= kMaxFoldedSize && !may_change) {
    symbol.value = value;
  }
}

}  // namespace

void CheckVariableDecl(CheckContext& context, const ast::VariableDecl& declaration, Span span) {
  Symbol& symbol = DeclareVariable(context, declaration.name, nullptr, declaration.is_static);
  const tree::Expr* value = nullptr;
  {
    Detour detour(context);
    if (declaration.is_static) detour.EnterStaticInitializer();
    const Type* type =
        declaration.type == nullptr ? nullptr : ResolveType(context, *declaration.type);
    if (declaration.initializer != nullptr) {
      value = CheckInitializer(context, *declaration.initializer, type, symbol);
    }
    if (type == nullptr) type = value == nullptr ? ErrorType() : value->type;
    SetType(symbol, type);
  }

  if (symbol.type->kind == Kind::kTable) {
    symbol.variable->is_static = true;
    symbol.frame = nullptr;
    return DeclareTable(context, symbol);
  }
  if (const tree::Expr* set = CheckSetting(context, symbol)) value = set;
  if (value != nullptr) {
    Propagate(context, symbol, value);
  } else if (declaration.is_static && !IsError(symbol.type)) {
    context.Error(symbol.span, "the static `{}` needs an initial value", symbol.name);
  }
  symbol.starts_undefined = value == nullptr;
  (declaration.is_static ? context.output.tree.statics : *context.at.block)
      .push_back(context.build.Stmt(span, tree::Declare{symbol.variable, value}));
}

}  // namespace szl::check
