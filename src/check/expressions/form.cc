// The intrinsics that are really syntax: they take types or places, or catch undefined values.
#include <algorithm>
#include <array>
#include <limits>

#include "check/constructs.h"
#include "check/expressions/evaluate.h"
#include "check/expressions/fold.h"
#include "intrinsics/format/template.h"
#include "intrinsics/intrinsic.h"
#include "runtime/utf8.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

struct Use {
  CheckContext& context;
  const Intrinsic& intrinsic;
  std::span<const ast::Argument> arguments;
  Span span;

  const ast::Expr& Syntax(size_t i) const { return *arguments[i].value; }
  const tree::Expr* Value(size_t i) const {
    return CheckArguments(context, arguments.subspan(i, 1)).front();
  }
  const tree::Expr* MaybeUndefined(size_t i) const {
    const Detour detour(context);
    context.at.expects_undefined = true;
    return Value(i);
  }
  ast::Exprs From(size_t first) const {
    ast::Exprs rest;
    for (const ast::Argument& argument : arguments.subspan(first)) rest.push_back(argument.value);
    return rest;
  }

  const tree::Expr* Make(const Type* type, decltype(tree::Expr::node) node) const {
    return context.build.Expr(span, type, std::move(node));
  }
  // A call with no value can only be a statement, which unwraps this.
  const tree::Expr* MakeStatement(decltype(tree::Stmt::node) node) const {
    return Make(VoidType(), tree::BlockExpr{{context.build.Stmt(span, std::move(node))}});
  }
  const tree::Expr* Failed() const { return context.build.Error(span); }
};

const tree::Expr* CheckDef(const Use& use) {
  const tree::Expr* value = RequireValue(use.context, use.MaybeUndefined(0));
  return use.Make(BoolType(), tree::Defined{UndefinedIfAbsent(use.context, value)});
}

const tree::Expr* CheckPresent(const Use& use) {
  CheckContext& context = use.context;
  const tree::Expr* value = RequireValue(context, use.Value(0));
  if (value->type->kind == Kind::kTable)
    return context.Error(value->span, "a table is not a value");
  const Type* type = context.types().OptionalOf(value->type);
  return use.Make(BoolType(), tree::Present{Coerce(context, value, type)});
}

const tree::Expr* CheckOrElse(const Use& use) {
  CheckContext& context = use.context;
  const tree::Expr* value =
      UndefinedIfAbsent(context, RequireValue(context, use.MaybeUndefined(0)));
  if (value->type->kind == Kind::kTable)
    return context.Error(value->span, "a table is not a value");
  const tree::Expr* fallback = use.Value(1);

  const Type* shared = SharedType(context, value, fallback);
  const Type* type = shared != nullptr ? shared : value->type;
  return use.Make(type, tree::Fallback{Coerce(context, value, type),
                                       Require(context, fallback, type, "the fallback")});
}

const tree::Expr* CheckLen(const Use& use) {
  CheckContext& context = use.context;
  const tree::Expr* operand = use.Value(0);
  if (operand->type->plain().kind == Kind::kVerbatim)
    operand = Convert(context, StringType(), {operand}, operand->span);
  const tree::Expr* text = IsUntyped(operand) ? Coerce(context, operand, StringType()) : nullptr;
  const bool is_empty = text != nullptr && !InferType(context, operand, false);
  operand = is_empty ? text : RequireValue(context, operand, false);
  if (IsError(operand)) return use.Failed();
  const Kind kind = operand->type->kind;
  if (!operand->type->plain().is_container()) {
    return context.Error(operand->span, "len() needs an array, a map, a string or bytes, but {}",
                         Describe(context, operand));
  }
  if (const Constant* constant = ConstantOf(operand)) {
    const std::string& bytes = constant->text;
    return use.Make(IntType(),
                    tree::Literal{{kind == Kind::kString ? CountCharacters(bytes) : bytes.size()}});
  }
  operand = LiftOperand(context, operand);
  return Lifted(context, use.Make(IntType(), tree::Unary{tree::UnaryOp::kLength, operand}),
                {operand});
}

// Null after an error.
const tree::Select* ProtoFieldOf(const Use& use, const tree::Expr* argument) {
  const auto* select = std::get_if<tree::Select>(&argument->node);
  if (select != nullptr && select->tuple->type->is_proto) return select;
  if (!IsError(argument)) {
    use.context.Error(argument->span, "{}() needs a field of a proto tuple, as in `message.field`",
                      use.intrinsic.name);
  }
  return nullptr;
}

const tree::Expr* CheckInProto(const Use& use) {
  const tree::Select* field = ProtoFieldOf(use, use.Value(0));
  if (field == nullptr) return use.Failed();
  return use.Make(BoolType(), tree::InProto{field->tuple, field->field});
}

const tree::Expr* CheckClearProto(const Use& use) {
  const tree::Select* field = ProtoFieldOf(use, CheckPlace(use.context, use.Syntax(0)));
  if (field == nullptr) return use.Failed();
  return use.MakeStatement(tree::ClearProto{field->tuple, field->field});
}

const tree::Expr* CheckUndefine(const Use& use) {
  const tree::Expr* place = CheckPlace(use.context, use.Syntax(0));
  if (IsError(place)) return place;
  const auto* reference = std::get_if<tree::VariableRef>(&place->node);
  if (reference != nullptr) return use.MakeStatement(tree::Undefine{reference->variable});
  return use.context.Error(place->span, "only a whole variable can be undefined");
}

const tree::Expr* CheckConvert(const Use& use) {
  const Type* type = ResolveTypeArgument(use.context, use.Syntax(0));
  return CheckExplicitConversion(use.context, type, use.arguments.subspan(1), use.span);
}

const tree::Expr* CheckNew(const Use& use) {
  CheckContext& context = use.context;
  const Type* type = ResolveTypeArgument(context, use.Syntax(0));
  tree::Exprs values = CheckArguments(context, use.arguments.subspan(1));
  if (IsError(type)) return use.Failed();
  if (!type->is_container()) {
    return context.Error(use.Syntax(0).span,
                         "new() makes an array, a map, a string or bytes, not {}", Spell(*type));
  }
  const bool is_map = type->kind == Kind::kMap;
  if (is_map ? values.size() > 1 : values.size() != 2) {
    return context.Error(use.span, "new() of type {} takes {}", Spell(*type),
                         is_map ? "at most a capacity" : "a length and an element");
  }
  if (!values.empty()) values[0] = Require(context, values[0], IntType(), "the length");
  if (!is_map) {
    const Type* element = type->is_basic() ? IntType() : type->element.type;
    values[1] = Require(context, values[1], element, "the element");
  }
  return ValidateCall(context, {&use.intrinsic, std::move(values)}, type, use.span);
}

const tree::Expr* CheckLoadRecords(const Use& use) {
  CheckContext& context = use.context;
  const Type* type = ResolveTypeArgument(context, use.Syntax(0));
  tree::Exprs values = {Require(context, use.Value(1), StringType(), "the file"),
                        Require(context, use.Value(2), StringType(), "the key")};
  const Type* key = use.arguments.size() > 3 ? ResolveTypeArgument(context, use.Syntax(3))
                                             : BasicType(Kind::kVerbatim);
  if (IsError(type) || IsError(key)) return use.Failed();
  return ValidateCall(context, {&use.intrinsic, std::move(values)},
                      context.types().MapOf(key, type), use.span);
}

// Of a number with no sign; empty if there is none. Programs count on where the groups are.
std::string PatternFor(Kind kind, std::optional<uint64_t> base) {
  constexpr std::string_view kDigit = "[[:digit:]]";
  if (kind == Kind::kFloat && !base) {
    return fmt::format(R"((({0}+(\.{0}*)?|\.{0}+)([eE][-+]?{0}+)?))", kDigit);
  }
  if (kind != Kind::kInt) return "";
  if (base == 8) return "[0-7]+";
  if (base == 10) return fmt::format("{}+", kDigit);
  if (base == 16) return "(0x)?[[:xdigit:]]+";
  return base.value_or(0) == 0 ? fmt::format("(0x[[:xdigit:]]+|0[0-7]+|{}+)", kDigit) : "";
}

const tree::Expr* CheckRegex(const Use& use) {
  CheckContext& context = use.context;
  const Type* type = ResolveTypeArgument(context, use.Syntax(0));
  std::optional<uint64_t> base;
  if (use.arguments.size() > 1) {
    const tree::Expr* value = Require(context, use.Value(1), IntType(), "the base");
    if (IsError(value)) return value;
    if (!ConstantOf(value)) return context.Error(value->span, "the base must be a constant");
    base = ConstantOf(value)->bits;
  }
  if (IsError(type)) return use.Failed();
  const std::string pattern = PatternFor(type->kind, base);
  if (pattern.empty()) {
    return context.Error(use.span, "regex() knows float, and int with no base or 8, 10 or 16");
  }
  return use.Make(StringType(), tree::Literal{{.text = "([-+]?" + pattern + ")"}});
}

const tree::Expr* CheckFormatCall(const Use& use) {
  return CheckFormat(use.context, "format", use.From(0), use.span, /*is_lifted=*/true);
}

// DEBUG("print", format, ...) emits to `output`, and gives 0.
const tree::Expr* CheckDebug(const Use& use) {
  CheckContext& context = use.context;
  const tree::Expr* command = use.Value(0);
  if (IsError(command)) return command;
  if (ConstantOf(command) == nullptr || ConstantOf(command)->text != "print") {
    return context.Error(command->span, "the first argument of DEBUG() must be \"print\"");
  }
  const tree::Expr* text = CheckFormat(context, "format", use.From(1), use.span);
  tree::Block body;
  const Detour detour(context);
  context.at.block = &body;
  const tree::Expr* bytes = Convert(context, BytesType(), {text}, use.span);
  AppendEmit(context, *context.scopes.front()->symbols.at("output"), {.element = bytes}, use.span);
  context.Append(use.span, tree::Yield{context.build.Int(use.span, 0)});
  return use.Make(IntType(), tree::BlockExpr{std::move(body)});
}

const tree::Expr* CheckSawCall(const Use& use) {
  return CheckSaw(use.context, use.intrinsic, use.arguments, use.span);
}

const tree::Expr* CheckSort(const Use& use) {
  if (use.arguments.size() > 1) ++use.context.calls;
  return CallIntrinsic(use.context, use.intrinsic, CheckArguments(use.context, use.arguments),
                       use.span);
}

// A composite of ints is taken for a string, which has another fingerprint than an array.
const tree::Expr* CheckFingerprintOf(const Use& use) {
  const tree::Expr* value = use.Value(0);
  const tree::Expr* text = IsUntyped(value) ? Coerce(use.context, value, StringType()) : nullptr;
  return CallIntrinsic(use.context, use.intrinsic, {text != nullptr ? text : value}, use.span);
}

// The verbs know only basic types, so another simple value is converted to the one that suits.
const tree::Expr* FitToVerb(CheckContext& context, const tree::Expr* value, char verb) {
  const Type& type = value->type->plain();
  if (!type.is_simple() || type.is_basic()) return value;
  const auto is_one_of = [&](std::string_view verbs) { return verbs.find(verb) != verbs.npos; };
  if (is_one_of("sq")) return Convert(context, StringType(), {value}, value->span);
  if (type.kind != Kind::kNumber) return value;
  if (is_one_of("eEfgG")) return Convert(context, BasicType(Kind::kFloat), {value}, value->span);
  return is_one_of("diouxX") ? Convert(context, IntType(), {value}, value->span) : value;
}

struct NamedForm {
  std::string_view name;
  size_t fewest;
  size_t most;
  const tree::Expr* (*check)(const Use&);
};

constexpr size_t kAny = std::numeric_limits<size_t>::max();

constexpr auto kForms = std::to_array<NamedForm>({
    {"DEBUG", 2, kAny, CheckDebug},
    {"___undefine", 1, 1, CheckUndefine},
    {"clearproto", 1, 1, CheckClearProto},
    {"convert", 2, kAny, CheckConvert},
    {"def", 1, 1, CheckDef},
    {"fingerprintof", 1, 1, CheckFingerprintOf},
    {"format", 1, kAny, CheckFormatCall},
    {"inproto", 1, 1, CheckInProto},
    {"len", 1, 1, CheckLen},
    {"loadrecords", 3, 4, CheckLoadRecords},
    {"new", 1, 3, CheckNew},
    {"orelse", 2, 2, CheckOrElse},
    {"present", 1, 1, CheckPresent},
    {"regex", 1, 2, CheckRegex},
    {"saw", 2, kAny, CheckSawCall},
    {"sawn", 3, kAny, CheckSawCall},
    {"sawzall", 2, kAny, CheckSawCall},
    {"sort", 1, 2, CheckSort},
    {"sortx", 1, 2, CheckSort},
});

}  // namespace

const tree::Expr* CheckForm(CheckContext& context, const Intrinsic& intrinsic,
                            std::span<const ast::Argument> arguments, Span span) {
  const auto* form = std::ranges::find(kForms, intrinsic.name, &NamedForm::name);
  if (form == kForms.end()) return nullptr;
  if (!CheckArgumentCount(context, form->name, arguments.size(), form->fewest, form->most, span)) {
    return context.build.Error(span);
  }
  return form->check({context, intrinsic, arguments, span});
}

const tree::Expr* CheckFormat(CheckContext& context, std::string_view intrinsic,
                              std::span<const ast::Expr* const> arguments, Span span,
                              bool is_lifted) {
  tree::IntrinsicCall call = {FindIntrinsic(intrinsic)};
  for (const ast::Expr* argument : arguments) {
    const int record_uses = context.record_uses;
    const tree::Expr* value = CheckExpr(context, *argument);
    const bool is_static = context.record_uses == record_uses;
    if (call.arguments.empty() || IsUntyped(value)) {
      value = Require(context, value, StringType(),
                      call.arguments.empty() ? "a format" : "here, a composite");
    }
    if (call.arguments.empty()) value = EvaluateText(context, value);
    if (call.arguments.empty() && !IsError(value) && !(is_static && ConstantOf(value))) {
      value = context.Error(
          value->span, "a format must be made of literals and static constants{}",
          is_static ? fmt::format(", and come to at most {} bytes", kMaxFoldedSize) : "");
    }
    call.arguments.push_back(RequireValue(context, value));
  }
  const Constant* format = ConstantOf(call.arguments[0]);
  const bool is_plain_text = format != nullptr && format->text.find('%') == std::string::npos;
  if (is_plain_text && arguments.size() == 1) return call.arguments[0];

  const std::string verbs = format == nullptr ? "" : VerbsOf(format->text);
  for (size_t i = 0; i < std::min(verbs.size(), arguments.size() - 1); ++i) {
    if (verbs[i] == 'T') continue;
    const tree::Expr*& value = call.arguments[i + 1];
    value =
        (is_lifted ? LiftOperand : UndefinedIfAbsent)(context, FitToVerb(context, value, verbs[i]));
  }
  if (intrinsic != "format") MarkClauseArguments(context, call);
  return Lifted(context, ValidateCall(context, call, StringType(), span), call.arguments);
}

}  // namespace szl::check
