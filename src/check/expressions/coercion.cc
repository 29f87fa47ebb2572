// Making an expression fit the type that its place asks for.
//
// `{1, 2}` may be an array, a tuple, a string or bytes, so a composite is first checked with a
// stand-in for a type. Coerce makes a typed copy and changes nothing, so several types can be
// tried.
#include <algorithm>

#include "check/constructs.h"
#include "check/remedy.h"
#include "intrinsics/conversion.h"
#include "types/equality.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

const Type* UntypedList() {
  static const Type type = {.kind = Kind::kVoid};
  return &type;
}

const Type* UntypedPairs() {
  static const Type type = {.kind = Kind::kVoid};
  return &type;
}

const tree::Exprs& ItemsOf(const tree::Expr* composite) {
  return std::get<tree::Composite>(composite->node).items;
}

bool HasShapeOf(const tree::Expr* composite, const Type& type) {
  if (composite->type == UntypedPairs()) return type.kind == Kind::kMap;
  if (type.kind != Kind::kTuple) return type.is_container() && type.kind != Kind::kMap;
  return !type.is_unfinished && type.fields.size() == ItemsOf(composite).size();
}

const Type* ItemType(const Type& type, size_t item) {
  if (type.is_basic()) return IntType();
  if (type.kind == Kind::kTuple) return type.fields[item].type;
  return type.kind == Kind::kMap && item % 2 == 0 ? type.key.type : type.element.type;
}

const tree::Expr* CoerceComposite(CheckContext& context, const tree::Expr* composite,
                                  const Type* type) {
  if (!HasShapeOf(composite, *type)) return nullptr;
  tree::Exprs items;
  for (const tree::Expr* item : ItemsOf(composite)) {
    // Or `string({a, b})` would take optional ints for characters, and fail if one is absent.
    if (type->is_basic() && item->type->is_optional()) return nullptr;
    items.push_back(Coerce(context, item, ItemType(*type, items.size())));
    if (items.back() == nullptr) return nullptr;
  }
  return context.build.Expr(composite->span, type, tree::Composite{std::move(items)});
}

bool IsValue(const tree::Expr* expr) {
  return expr != nullptr && expr->type->kind != Kind::kVoid && expr->type->kind != Kind::kTable;
}

bool MayBeAbsent(const tree::Expr* expr) {
  return expr->type->is_optional() || expr->type == UntypedAbsent();
}

// Whether a value of one kind is taken for the other unasked. Nothing is lost by it.
bool Widens(Kind from, Kind to) {
  if (to == Kind::kVerbatim) return from == Kind::kString;
  return to == Kind::kNumber && (from == Kind::kInt || from == Kind::kUint || from == Kind::kFloat);
}

const tree::Expr* CoerceToOptional(CheckContext& context, const tree::Expr* expr,
                                   const Type* type) {
  if (expr->type == UntypedAbsent()) return context.build.Expr(expr->span, type, tree::Absent{});
  const tree::Expr* held = Coerce(context, LiftOperand(context, expr), &type->plain());
  if (held == nullptr || IsError(held)) return held;
  return context.build.Expr(expr->span, type, tree::Lift{held});
}

// Of every `stride`th item from `first`: that of the first one with a type of its own, or else with
// one that could be inferred. It is optional if any of them is. Null if there is none.
const Type* CommonType(CheckContext& context, const tree::Exprs& items, const tree::Exprs& inferred,
                       size_t first, size_t stride) {
  bool is_optional = false;
  for (size_t i = first; i < items.size(); i += stride) is_optional |= MayBeAbsent(items[i]);
  for (const tree::Exprs* candidates : {&items, &inferred}) {
    for (size_t i = first; i < items.size(); i += stride) {
      if (!IsValue((*candidates)[i])) continue;
      const Type* type = (*candidates)[i]->type;
      return is_optional ? context.types().OptionalOf(type) : type;
    }
  }
  return nullptr;
}

const tree::Expr* MakeTuple(CheckContext& context, tree::Exprs items, Span span) {
  if (!std::ranges::all_of(items, IsValue)) return nullptr;
  Type* tuple = context.types().New(Kind::kTuple);
  tuple->is_proto = items.empty();
  for (const tree::Expr* item : items) tuple->fields.push_back({.type = item->type});
  return context.build.Expr(span, tuple, tree::Composite{std::move(items)});
}

// Points at the item that does not fit, if the composite as a whole could.
const tree::Expr* ReportMisfit(CheckContext& context, const tree::Expr* expr, const Type* type,
                               std::string_view role) {
  if (IsUntyped(expr) && HasShapeOf(expr, type->plain())) {
    type = &type->plain();
    const tree::Exprs& items = ItemsOf(expr);
    for (size_t i = 0; i < items.size(); ++i) {
      const bool is_named = type->kind == Kind::kTuple && !type->fields[i].name.empty();
      Require(context, items[i], ItemType(*type, i),
              is_named ? "field `" + type->fields[i].name + "`" : "this item");
    }
    return context.build.Error(expr->span);
  }
  return context.Error(expr->span, "{} must have type {}, but {}{}", role, Spell(*type),
                       Describe(context, expr), ConversionRemedy(context, expr, type));
}

}  // namespace

const tree::Expr* CheckComposite(CheckContext& context, const ast::Composite& composite,
                                 Span span) {
  tree::Exprs items;
  bool has_error = false;
  for (const ast::Expr* item : composite.items) {
    items.push_back(CheckExpr(context, *item));
    has_error |= IsError(items.back());
  }
  if (has_error) return context.build.Error(span);
  return context.build.Expr(span, composite.has_pairs ? UntypedPairs() : UntypedList(),
                            tree::Composite{std::move(items)});
}

bool IsUntyped(const tree::Expr* expr) {
  return expr->type == UntypedList() || expr->type == UntypedPairs();
}

const tree::Expr* Coerce(CheckContext& context, const tree::Expr* expr, const Type* type) {
  if (IsError(expr) || IsError(type)) return context.build.Error(expr->span);
  if (!IsUntyped(expr) && SameType(*expr->type, *type)) return expr;
  if (type->is_optional()) return CoerceToOptional(context, expr, type);
  if (IsUntyped(expr)) return CoerceComposite(context, expr, type);
  if (expr->type->is_optional()) return Coerce(context, UndefinedIfAbsent(context, expr), type);
  if (Widens(expr->type->kind, type->kind)) return Convert(context, type, {expr}, expr->span);
  // The language overlooks proto tags, but encoding the value does not.
  if (!SameTypeIgnoringProto(*expr->type, *type)) return nullptr;
  const CallSite site = MakeCallSite(context, {expr}, type);
  if (IsSound(site) && !CheckConversion(site).ok()) return nullptr;
  return context.build.Expr(expr->span, type, tree::Convert{{expr}});
}

const tree::Expr* Require(CheckContext& context, const tree::Expr* expr, const Type* type,
                          std::string_view role) {
  const tree::Expr* coerced = Coerce(context, expr, type);
  return coerced != nullptr ? coerced : ReportMisfit(context, expr, type, role);
}

const tree::Expr* InferType(CheckContext& context, const tree::Expr* expr, bool may_be_tuple) {
  if (!IsUntyped(expr)) return expr;
  const tree::Exprs& items = ItemsOf(expr);
  tree::Exprs inferred;
  for (const tree::Expr* item : items) inferred.push_back(InferType(context, item));

  if (expr->type == UntypedPairs()) {
    const Type* key = CommonType(context, items, inferred, 0, 2);
    const Type* value = CommonType(context, items, inferred, 1, 2);
    if (key == nullptr || value == nullptr) return nullptr;
    return Coerce(context, expr, context.types().MapOf(key, value));
  }
  if (const Type* element = CommonType(context, items, inferred, 0, 1)) {
    if (const auto* array = Coerce(context, expr, context.types().ArrayOf(element))) return array;
  }
  return may_be_tuple ? MakeTuple(context, std::move(inferred), expr->span) : nullptr;
}

const tree::Expr* RequireValue(CheckContext& context, const tree::Expr* expr, bool may_be_tuple) {
  if (expr->type == VoidType()) return context.Error(expr->span, "{}", Describe(context, expr));
  if (expr->type == UntypedAbsent()) {
    return context.Error(expr->span,
                         "nothing here tells the type of `absent`; give it one, as in "
                         "`convert(optional int, absent)`");
  }
  if (const tree::Expr* typed = InferType(context, expr, may_be_tuple)) return typed;
  return context.Error(expr->span, "the items of {} do not tell its type; convert it to one",
                       context.Quote(expr->span));
}

const Type* SharedType(CheckContext& context, const tree::Expr* a, const tree::Expr* b) {
  // The type of a value comes before one that is inferred from a composite's items.
  for (const tree::Expr* model : {a, b, InferType(context, a), InferType(context, b)}) {
    if (!IsValue(model)) continue;
    const Type* type = model->type;
    if (MayBeAbsent(a) || MayBeAbsent(b)) {
      if (type->kind == Kind::kFunction) continue;
      type = context.types().OptionalOf(type);
    }
    if (Coerce(context, a, type) != nullptr && Coerce(context, b, type) != nullptr) return type;
  }
  return nullptr;
}

std::string Describe(const CheckContext& context, const tree::Expr* expr) {
  const std::string text = context.Quote(expr->span);
  if (expr->type == VoidType()) return text + " has no value";
  if (expr->type == UntypedAbsent()) return text + " needs an optional type";
  if (expr->type == UntypedPairs()) return text + " is a composite of pairs";
  if (expr->type != UntypedList()) return text + " has type " + Spell(*expr->type);
  const size_t count = ItemsOf(expr).size();
  return fmt::format("{} is a composite of {} item{}", text, count, count == 1 ? "" : "s");
}

}  // namespace szl::check
