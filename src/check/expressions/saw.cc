// saw(), sawn() and sawzall(). An intrinsic cannot assign to a place, so with `rest p` the call
// returns more, and becomes:
//
//   ?{ parts := saw(...);  if (len(parts.1) > 0) p = parts.1[0];  result parts.0; }
#include "check/constructs.h"
#include "intrinsics/intrinsic.h"

namespace szl::check {
namespace {

Marker MarkerOf(const ast::Argument& argument) {
  if (!argument.marker) return Marker::kNone;
  if (argument.marker->kind == TokenKind::kSkip) return Marker::kSkip;
  return argument.marker->kind == TokenKind::kRest ? Marker::kRest : Marker::kSubmatch;
}

const tree::Expr* AssignRests(CheckContext& context, const tree::Expr* call,
                              const tree::Exprs& places) {
  Builder& build = context.build;
  const Span span = call->span;
  tree::Block body;
  const tree::Expr* parts = build.Temporary(context.Text(span), call, body);
  for (size_t i = 0; i < places.size(); ++i) {
    const tree::Expr* rest = build.Field(span, parts, i + 1);
    const tree::Expr* zero = build.Int(span, 0);
    const tree::Expr* was_reached = build.Expr(
        span, BoolType(), tree::Binary{tree::BinaryOp::kGreater, build.Length(rest), zero});
    const tree::Expr* guarded =
        build.Expr(span, BoolType(), tree::Fallback{was_reached, build.Bool(span, false)});
    const tree::Stmt* assign = build.Stmt(span, tree::Assign{places[i], build.Element(rest, zero)});
    body.push_back(build.Stmt(span, tree::If{guarded, {assign}}));
  }
  const tree::Expr* pieces = build.Field(span, parts, 0);
  body.push_back(build.Stmt(span, tree::Yield{pieces}));
  return build.Expr(span, pieces->type, tree::BlockExpr{std::move(body)});
}

}  // namespace

const tree::Expr* CheckSaw(CheckContext& context, const Intrinsic& intrinsic,
                           std::span<const ast::Argument> arguments, Span span) {
  const size_t first_pattern = intrinsic.name == "sawn" ? 2 : 1;
  tree::IntrinsicCall call = {&intrinsic, CheckArguments(context, arguments.first(first_pattern))};
  tree::Exprs& values = call.arguments;
  const auto operand = [&](const tree::Expr* value, const Type* type, std::string_view role) {
    const tree::Expr* fitted = CoerceOperand(context, value, type);
    return fitted != nullptr ? fitted : Require(context, value, type, role);
  };
  if (first_pattern == 2) values[0] = operand(values[0], IntType(), "the count");
  values.back() = operand(values.back(), StringType(), "the text to saw");
  call.markers.resize(first_pattern);

  tree::Exprs places;
  for (const ast::Argument& argument : arguments.subspan(first_pattern)) {
    const ast::Expr& syntax = *argument.value;
    call.markers.push_back(MarkerOf(argument));
    if (call.markers.back() != Marker::kRest) {
      values.push_back(operand(CheckExpr(context, syntax), StringType(), "a pattern"));
      continue;
    }
    if (intrinsic.name != "saw" && &argument != &arguments.back()) {
      context.Error(argument.marker->span, "in {}(), `rest` must come last", intrinsic.name);
    }
    places.push_back(RequirePlace(context, CheckPlace(context, syntax), StringType(), "a `rest`"));
    values.push_back(context.build.Literal(syntax.span, StringType(), {}));
  }

  const Type* pieces = context.types().ArrayOf(StringType());
  if (places.empty()) return Lifted(context, ValidateCall(context, call, pieces, span), values);
  Type* parts = context.types().New(Kind::kTuple);
  parts->fields.assign(places.size() + 1, {.type = pieces});
  const tree::Expr* checked = ValidateCall(context, call, parts, span);
  if (IsError(checked)) return checked;
  return Lifted(context, AssignRests(context, checked, places), values);
}

}  // namespace szl::check
