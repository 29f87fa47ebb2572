// Conversions. The library knows which exist; what depends on how they are written is here.
#include "intrinsics/conversion.h"

#include <algorithm>

#include "base/warnings.h"
#include "check/constructs.h"
#include "check/expressions/fold.h"
#include "codec/json/plan.h"
#include "formats/conversion.h"
#include "types/equality.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

bool AsksForJson(const tree::Exprs& arguments) {
  const Constant* parameter = arguments.size() > 1 ? ConstantOf(arguments[1]) : nullptr;
  return parameter != nullptr && FindJsonDialect(parameter->text);
}

// An array becomes a tuple element by element, and a composite's length is known already.
bool HasWrongLength(const tree::Expr* value, const Type* type) {
  const auto* composite = std::get_if<tree::Composite>(&value->node);
  return composite != nullptr && value->type->kind == Kind::kArray && type->kind == Kind::kTuple &&
         composite->items.size() != type->fields.size();
}

void NoteInputProto(CheckContext& context, const tree::Expr* value, const Type* type) {
  const auto* part = std::get_if<tree::RecordPart>(&value->node);
  const bool is_input = part != nullptr && part->which == tree::RecordPart::kInput;
  if (is_input && type->is_proto && !type->name.empty() && context.output.input_proto == nullptr) {
    context.output.input_proto = type;
  }
}

bool GuessesBase(const Type* from, const Type* to) {
  from = &from->plain();
  to = &to->plain();
  if (from->kind == Kind::kArray && to->kind == Kind::kArray) {
    from = from->element.type;
    to = to->element.type;
  }
  return from->kind == Kind::kString && (to->kind == Kind::kInt || to->kind == Kind::kUint);
}

// No argument is optional.
const tree::Expr* ConvertPlainValue(CheckContext& context, const Type* type, tree::Exprs arguments,
                                    Span span) {
  const tree::Expr* written = arguments[0];
  if (IsUntyped(written) && !AsksForJson(arguments)) {
    if (const tree::Expr* typed = Coerce(context, written, type)) return typed;
    if (InferType(context, written) == nullptr) return Require(context, written, type, "the value");
  }
  for (const tree::Expr*& argument : arguments) argument = RequireValue(context, argument);
  const tree::Expr* value = arguments[0];
  // Such text may be a placeholder, which is absent.
  if (value->type->kind == Kind::kVerbatim && type->is_simple() && !type->is_text())
    type = context.types().OptionalOf(type);
  const bool is_plain = arguments.size() == 1;
  const CallSite site = MakeCallSite(context, arguments, type);
  if (!IsSound(site)) return context.build.Error(span);
  if (is_plain && SameType(*value->type, *type)) return value;

  if (HasWrongLength(value, type)) return Require(context, written, type, "the value");
  if (const Status status = CheckAnyConversion(site); !status.ok()) {
    // What was meant is surely a composite of this type, so say which item is wrong.
    if (IsUntyped(written) && is_plain) return Require(context, written, type, "the value");
    return context.Error(span, "{}", status.message());
  }
  if (is_plain) NoteInputProto(context, value, type);
  if (const Constant* constant = ConstantOf(value); constant != nullptr && is_plain) {
    if (auto folded = FoldConversion(value->type->kind, type->kind, *constant)) {
      return context.build.Literal(span, type, *std::move(folded));
    }
  }
  return context.build.Expr(span, type, tree::Convert{std::move(arguments)});
}

// Some formats can tell text that is not theirs, and make an optional tuple of it absent.
bool GivesOptional(const CheckContext& context, const Type* type, const tree::Exprs& arguments) {
  if (!type->is_optional() || arguments.size() == 1) return false;
  const auto has_type = [](const tree::Expr* value) { return value->type->kind != Kind::kVoid; };
  if (!std::ranges::all_of(arguments, has_type)) return false;
  const CallSite site = MakeCallSite(context, arguments, type);
  return IsSound(site) && CheckAnyConversion(site).ok();
}

}  // namespace

const tree::Expr* Convert(CheckContext& context, const Type* type, tree::Exprs arguments,
                          Span span) {
  if (type->plain().is_unfinished) {
    return context.Error(span, "no value of type {} can be made before its declaration ends",
                         Spell(type->plain()));
  }
  if (arguments.size() == 1 && arguments[0]->type == UntypedAbsent())
    return Coerce(context, arguments[0], context.types().OptionalOf(type));

  // Formats read bytes.
  if (arguments[0]->type->plain().kind == Kind::kVerbatim && !type->plain().is_simple())
    arguments[0] = Convert(context, BytesType(), {arguments[0]}, arguments[0]->span);

  for (const tree::Expr*& argument : arguments) argument = LiftOperand(context, argument);
  const Type* target = GivesOptional(context, type, arguments) ? type : &type->plain();
  const tree::Expr* value =
      Lifted(context, ConvertPlainValue(context, target, arguments, span), arguments);
  return type->is_optional() ? Require(context, value, type, "the value") : value;
}

const tree::Expr* CheckExplicitConversion(CheckContext& context, const Type* type,
                                          std::span<const ast::Argument> arguments, Span span) {
  if (arguments.empty()) return context.Error(span, "this conversion needs a value to convert");
  tree::Exprs values = CheckArguments(context, arguments);
  if (values.size() == 1 && GuessesBase(values[0]->type, type)) {
    context.diagnostics.Warning(span, warning::kNoBase());
  }
  return Convert(context, type, std::move(values), span);
}

}  // namespace szl::check
