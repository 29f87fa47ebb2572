// `f(x)`: a call of a function or an intrinsic, or a conversion.
#include <algorithm>

#include "check/constructs.h"
#include "intrinsics/intrinsic.h"
#include "types/search.h"

namespace szl::check {
namespace {

const tree::Expr* CallFunction(CheckContext& context, const tree::Expr* callee,
                               tree::Exprs arguments, Span span) {
  const Type& type = *callee->type;
  if (IsError(callee)) return context.build.Error(span);
  if (type.kind != Kind::kFunction) {
    return context.Error(callee->span, "only a function can be called, but {}",
                         Describe(context, callee));
  }
  const size_t count = type.fields.size();
  if (!CheckArgumentCount(context, context.Text(callee->span), arguments.size(), count, count,
                          span)) {
    return context.build.Error(span);
  }
  for (size_t i = 0; i < count; ++i) {
    const Field& parameter = type.fields[i];
    arguments[i] =
        Require(context, arguments[i], parameter.type, "parameter `" + parameter.name + "`");
  }
  ++context.calls;
  return context.build.Expr(span, type.element.type, tree::Call{callee, std::move(arguments)});
}

const tree::Expr* CheckIntrinsicCall(CheckContext& context, const Intrinsic& intrinsic,
                                     std::span<const ast::Argument> arguments, Span span) {
  if (intrinsic.effect == Effect::kExternal && context.options.library.restricted) {
    context.Error(span, "--restrict forbids {}()", intrinsic.name);
  }
  if (const tree::Expr* refusal = RefusePatternValue(context, intrinsic, span)) return refusal;
  if (const tree::Expr* form = CheckForm(context, intrinsic, arguments, span)) return form;
  return CallIntrinsic(context, intrinsic, CheckArguments(context, arguments), span);
}

}  // namespace

const tree::Expr* CheckCall(CheckContext& context, const ast::Call& call, Span span) {
  const ast::Path path = ast::PathOf(*call.callee);
  const Resolved name = path.empty() ? Resolved() : ResolveValue(context, path);
  if (name.symbol != nullptr && name.fields.empty()) {
    if (name.symbol->role == Symbol::Role::kType) {
      return CheckExplicitConversion(context, name.symbol->type, call.arguments, span);
    }
    if (name.symbol->role == Symbol::Role::kIntrinsic) {
      return CheckIntrinsicCall(context, *name.symbol->intrinsic, call.arguments, span);
    }
  }
  const tree::Expr* callee =
      path.empty() ? CheckExpr(context, *call.callee) : CheckPath(context, name, call.callee->span);
  return CallFunction(context, callee, CheckArguments(context, call.arguments), span);
}

tree::Exprs CheckArguments(CheckContext& context, std::span<const ast::Argument> arguments) {
  tree::Exprs values;
  for (const auto& [marker, value] : arguments) {
    if (marker) {
      context.Error(marker->span,
                    "`{}` belongs only before a pattern of saw(), sawn() or sawzall()",
                    marker->text);
    }
    values.push_back(CheckExpr(context, *value));
  }
  return values;
}

bool CheckArgumentCount(CheckContext& context, std::string_view callee, size_t count, size_t fewest,
                        size_t most, Span span) {
  if (count >= fewest && count <= most) return true;
  const size_t limit = count < fewest ? fewest : most;
  const std::string_view bound = fewest == most ? "" : count < fewest ? "at least " : "at most ";
  context.Error(span, "{} takes {}{} argument{}, not {}", Excerpt(callee), bound, limit,
                limit == 1 ? "" : "s", count);
  return false;
}

CallSite MakeCallSite(const CheckContext& context, const tree::Exprs& arguments,
                      const Type* result) {
  CallSite site = {.result = result, .options = context.options.library};
  for (const tree::Expr* argument : arguments) {
    site.arguments.push_back({argument->type});
    if (const Constant* constant = ConstantOf(argument)) site.arguments.back().constant = *constant;
  }
  return site;
}

bool IsSound(const CallSite& site) {
  const auto is_sound = [](const Type* type) {
    return !AnyPart(*type, [](const Type& part) { return IsError(&part); });
  };
  return is_sound(site.result) && std::ranges::all_of(site.arguments, is_sound, &Argument::type);
}

}  // namespace szl::check
