// Operands, selection and subscripts.
#include <algorithm>
#include <utility>
#include <vector>

#include "base/overloaded.h"
#include "base/warnings.h"
#include "check/constructs.h"
#include "check/remedy.h"
#include "codec/time/parse.h"
#include "runtime/utf8.h"

namespace szl::check {
namespace {

const tree::Expr* CheckTime(CheckContext& context, const ast::TimeLiteral& literal, Span span) {
  std::optional<TimeZone> zone = TimeZone::Find(context.options.library.time_zone);
  if (zone) zone->Watch(context.options.library.zone_use.get());
  const std::optional<uint64_t> time = zone ? ParseTime(literal.text, *zone) : std::nullopt;
  if (!time) return context.Error(span, "{} is not a date and time", context.Quote(span));
  return context.build.Literal(span, BasicType(Kind::kTime), {*time});
}

const tree::Expr* SelectMember(CheckContext& context, const tree::Expr* base,
                               const ast::Name& name) {
  const Span span = Join(base->span, name.span);
  if (base->type->plain().kind != Kind::kTuple && !IsError(base)) {
    return context.Error(name.span, "only a tuple has fields, but {}", Describe(context, base));
  }
  const Symbol* member = FindMember(context, base->type->plain(), name);
  if (member == nullptr) return context.build.Error(span);
  if (member->role != Symbol::Role::kField) return UseSymbol(context, *member, span);
  base = LiftOperand(context, base);
  return Lifted(context, context.build.Field(span, base, member->field), {base});
}

const tree::Expr* CheckNameOrMember(CheckContext& context, const ast::Expr& expr) {
  const ast::Path path = ast::PathOf(expr);
  if (!path.empty()) return CheckPath(context, ResolveValue(context, path), expr.span);
  const auto& member = std::get<ast::Member>(expr.node);
  return SelectMember(context, CheckExpr(context, *member.base), member.name);
}

const tree::Expr* CheckDollar(CheckContext& context, Span span) {
  const Type* base = context.at.subscripted;
  if (base == nullptr || base->kind == Kind::kMap) {
    return context.Error(span, "`$` is a length, so it belongs in a subscript of an array or text");
  }
  return context.build.Expr(span, IntType(), tree::Dollar{});
}

const tree::Expr* RequireIndexable(CheckContext& context, const tree::Expr* base) {
  if (IsError(base) || base->type->plain().is_container()) return LiftOperand(context, base);
  return context.Error(base->span,
                       "only an array, a map, a string or bytes can be indexed, but {}{}",
                       Describe(context, base), ConversionRemedy(context, base, StringType()));
}

void WarnIfOutside(CheckContext& context, const tree::Expr* base, const tree::Expr* index) {
  const Constant* text = ConstantOf(base);
  const Constant* position = ConstantOf(index);
  if (text == nullptr || position == nullptr) return;
  const bool is_string = base->type->kind == Kind::kString;
  const size_t length = is_string ? CountCharacters(text->text) : text->text.size();
  if (position->bits < length) return;
  context.diagnostics.Warning(index->span, warning::kOutsideText(length));
}

const tree::Expr* ApplySubscript(CheckContext& context, const tree::Expr* base,
                                 const ast::Subscript& subscript, Span span) {
  if (subscript.begin == nullptr) {
    if (IsError(base)) return base;
    return context.Error(span, "`[]` needs an index in it, unless it reads a table that has none");
  }
  base = RequireIndexable(context, base);
  const Type* type = base->type;
  const bool is_map = type->kind == Kind::kMap;
  const Detour detour(context);
  context.at.subscripted = type;
  const bool is_place = std::exchange(context.at.is_in_place, false);
  const auto check_index = [&](const ast::Expr& index) {
    const Type* wanted = is_map ? type->key.type : IsError(type) ? type : IntType();
    const tree::Expr* value = CheckExpr(context, index);
    const tree::Expr* lifted = is_place ? nullptr : CoerceOperand(context, value, wanted);
    return lifted ? lifted : Require(context, value, wanted, is_map ? "the key" : "an index");
  };

  const tree::Expr* begin = check_index(*subscript.begin);
  if (subscript.end != nullptr) {
    if (is_map) return context.Error(span, "a map cannot be sliced");
    const tree::Expr* end = check_index(*subscript.end);
    return Lifted(context, context.build.Expr(span, type, tree::Slice{base, begin, end}),
                  {base, begin, end});
  }
  if (IsError(base)) return context.build.Error(span);
  WarnIfOutside(context, base, begin);
  const Type* element = type->is_basic() ? IntType() : type->element.type;
  return Lifted(context, context.build.Expr(span, element, tree::Index{base, begin}),
                {base, begin});
}

// Takes `a[i][j]` as a whole, since a table uses several subscripts at once.
const tree::Expr* CheckSubscripts(CheckContext& context, const ast::Expr& whole) {
  std::vector<const ast::Expr*> subscripts;
  const ast::Expr* root = &whole;
  while (const auto* subscript = std::get_if<ast::Subscript>(&root->node)) {
    subscripts.push_back(std::exchange(root, subscript->base));
  }
  std::ranges::reverse(subscripts);

  std::span<const ast::Expr* const> rest = subscripts;
  const tree::Expr* value = RequireValue(context, CheckExpr(context, *root), false);
  if (value->type->kind == Kind::kTable) value = CheckTableLookup(context, value, rest);
  for (const ast::Expr* next : rest) {
    value = ApplySubscript(context, value, std::get<ast::Subscript>(next->node), next->span);
  }
  return value;
}

}  // namespace

const tree::Expr* CheckExpr(CheckContext& context, const ast::Expr& expr) {
  const Span span = expr.span;
  return std::visit(
      Overloaded{
          [&](const ast::Bad&) { return context.build.Error(span); },
          [&](const ast::Literal& node) {
            return context.build.Literal(span, BasicType(node.kind), node.value);
          },
          [&](const ast::TimeLiteral& node) { return CheckTime(context, node, span); },
          [&](const ast::Identifier&) { return CheckNameOrMember(context, expr); },
          [&](const ast::Member&) { return CheckNameOrMember(context, expr); },
          [&](const ast::Subscript&) { return CheckSubscripts(context, expr); },
          [&](const ast::Dollar&) { return CheckDollar(context, span); },
          [&](const ast::Unary& node) { return CheckUnary(context, node, span); },
          [&](const ast::Binary& node) { return CheckBinary(context, node, span); },
          [&](const ast::Conditional& node) { return CheckConditional(context, node, span); },
          [&](const ast::Call& node) { return CheckCall(context, node, span); },
          [&](const ast::TypeArgument&) {
            return context.Error(span, "{} is a type, not a value", context.Quote(span));
          },
          [&](const ast::Composite& node) { return CheckComposite(context, node, span); },
          [&](const ast::Function& node) {
            return CheckFunction(context, node, ResolveType(context, *node.type), span);
          },
          [&](const ast::BlockExpr& node) { return CheckBlockExpr(context, node, span); },
      },
      expr.node);
}

const tree::Expr* CheckMaybeUndefined(CheckContext& context, const ast::Expr& expr) {
  const Detour detour(context);
  context.at.expects_undefined = true;
  return CheckExpr(context, expr);
}

const tree::Expr* CheckPath(CheckContext& context, const Resolved& path, Span span) {
  if (path.symbol == nullptr) return context.build.Error(span);
  const tree::Expr* value = UseSymbol(context, *path.symbol, path.span);
  for (const ast::Name& field : path.fields) value = SelectMember(context, value, field);
  return value;
}

}  // namespace szl::check
