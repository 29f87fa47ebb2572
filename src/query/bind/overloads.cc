// Calls of intrinsics. Overload resolution picks the signature with the cheapest conversions, and
// each argument is then read as its parameter's type.
#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/overloaded.h"
#include "query/bind/expressions.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "syntax/lexer.h"
#include "syntax/parse.h"
#include "types/spelling.h"

namespace szl::query {
namespace {

struct Signatures {
  explicit Signatures(const Intrinsic& intrinsic)
      : tokens(Lex(sources.Add("", std::string(intrinsic.signatures)), sources, diagnostics)),
        syntax(ParseSignatures(tokens, diagnostics)) {}

  Sources sources;
  Diagnostics diagnostics{sources};
  std::vector<Token> tokens;
  ast::Program syntax;
};

constexpr int kImpossible = 1000;

// The cost of converting the argument to this kind. Lower is a better match.
int CostOfReading(const Operand& argument, Kind kind) {
  const Kind own = KindOf(argument);
  if (own == kind || own == Kind::kVoid) return 0;
  if (!HasNoParts(own)) return kImpossible;
  const Appearance appearance = AppearanceOf(argument);
  if ((appearance == Appearance::kTime && kind == Kind::kTime) ||
      (appearance == Appearance::kDuration && kind == Kind::kDuration))
    return 1;

  // In order of preference.
  static constexpr Kind kOfText[] = {Kind::kString, Kind::kVerbatim, Kind::kNumber, Kind::kTime,
                                     Kind::kFloat,  Kind::kDuration, Kind::kInt,    Kind::kBytes,
                                     Kind::kUint,   Kind::kBool};
  static constexpr Kind kOfNumber[] = {Kind::kNumber, Kind::kFloat,    Kind::kInt,   Kind::kUint,
                                       Kind::kTime,   Kind::kVerbatim, Kind::kString};
  static constexpr Kind kOfOther[] = {Kind::kVerbatim, Kind::kString};
  using Kinds = std::span<const Kind>;
  const Kinds likely = IsText(own) ? Kinds(kOfText) : IsNumeric(own) ? Kinds(kOfNumber) : kOfOther;
  const auto found = std::ranges::find(likely, kind);
  const bool is_misplaced_constant =
      ConstantOf(argument) != nullptr && !IsText(own) && IsText(kind);
  const bool loses_fraction = own == Kind::kFloat && (kind == Kind::kInt || kind == Kind::kUint);
  if (found == likely.end() || is_misplaced_constant || loses_fraction) return kImpossible;
  return 2 + static_cast<int>(found - likely.begin()) + (IsText(own) || !IsText(kind) ? 0 : 10);
}

// One signature, fitted to the arguments of one call.
class Overload {
 public:
  Overload(Context& context, const ast::Signature& signature)
      : context_(context), signature_(signature) {}

  int Cost(std::span<const Operand> arguments) {
    const auto& parameters = signature_.function.parameters;
    if (arguments.size() < signature_.required || signature_.function.result == nullptr ||
        (arguments.size() > parameters.size() && !signature_.is_variadic))
      return kImpossible;
    int cost = 0;
    for (size_t i = 0; i < std::min(arguments.size(), parameters.size()); ++i) {
      const Operand& argument = arguments[i];
      const ast::TypeExpr& parameter = *parameters[i].type;
      const bool is_open = argument.field != nullptr && KindOf(argument) == Kind::kVerbatim;
      Match(parameter,
            argument.term != nullptr ? argument.term->type : OwnType(argument, parameter));
      const Type* type = Resolve(parameter);
      if (type == nullptr) return kImpossible;
      const Kind kind = type->plain().kind;
      types_.push_back(&type->plain());
      cost += HasNoParts(kind)           ? CostOfReading(argument, kind)
              : kind == KindOf(argument) ? 0
              : !is_open                 ? kImpossible
              : IsDeclaredAs(*argument.field, SchemaField::Shape::kArray) ? -1
                                                                          : 20;
    }
    return Resolve(*signature_.function.result) == nullptr ? kImpossible : cost;
  }

  // After Cost.
  Term* Call(std::string_view name, std::span<const Operand> arguments) {
    Terms read;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Operand& argument = arguments[i];
      if (i >= types_.size()) {
        const bool is_untyped = KindOf(argument) == Kind::kVerbatim;
        read.push_back(is_untyped ? Read(context_, argument, Kind::kString)
                                  : Read(context_, argument));
      } else if (HasNoParts(types_[i]->kind)) {
        read.push_back(Read(context_, argument, types_[i]->kind));
      } else {
        read.push_back(argument.field == nullptr
                           ? argument.term
                           : argument.field->read(context_.terms.OptionalOf(types_[i])));
      }
    }
    return context_.terms.Call(Resolve(*signature_.function.result), name, std::move(read));
  }

 private:
  // The type to assume for an untyped argument, given whether the parameter is an array or a map.
  const Type* OwnType(const Operand& argument, const ast::TypeExpr& parameter) {
    TermPool& terms = context_.terms;
    if (argument.field != nullptr) {
      const Type* element = terms.OptionalOf(DeclaredElementKind(*argument.field));
      if (std::holds_alternative<ast::ArrayType>(parameter.node)) return terms.ArrayOf(element);
      if (std::holds_alternative<ast::MapType>(parameter.node))
        return terms.MapOf(BasicType(DeclaredKeyKind(*argument.field)), element);
    }
    return BasicType(KindOf(argument));
  }

  // Gives each type variable of the pattern the first type that it meets.
  void Match(const ast::TypeExpr& pattern, const Type* type, bool is_part = false) {
    const Type& plain = type->plain();
    if (const auto* named = std::get_if<ast::NamedType>(&pattern.node)) {
      if (named->path[0].text.size() == 1)
        variables_.emplace(named->path[0].text, is_part ? type : &plain);
    } else if (const auto* array = std::get_if<ast::ArrayType>(&pattern.node);
               array != nullptr && plain.kind == Kind::kArray) {
      Match(*array->element.type, plain.element.type, true);
    } else if (const auto* map = std::get_if<ast::MapType>(&pattern.node);
               map != nullptr && plain.kind == Kind::kMap) {
      Match(*map->key.type, plain.key.type, true);
      Match(*map->value.type, plain.element.type, true);
    }
  }

  // Null if a query has no such type.
  const Type* Resolve(const ast::TypeExpr& pattern) {
    TermPool& terms = context_.terms;
    return std::visit(
        Overloaded{[&](const ast::NamedType& named) {
                     const Kind kind = KindNamed(named.path[0].text, Kind::kError);
                     const auto bound = variables_.find(named.path[0].text);
                     if (bound != variables_.end()) return bound->second;
                     return kind == Kind::kError ? nullptr : BasicType(kind);
                   },
                   [&](const ast::OptionalType& optional) {
                     const Type* held = Resolve(*optional.held);
                     return held == nullptr ? nullptr : terms.OptionalOf(held);
                   },
                   [&](const ast::ArrayType& array) {
                     const Type* element = Resolve(*array.element.type);
                     return element == nullptr ? nullptr : terms.ArrayOf(element);
                   },
                   [&](const ast::MapType& map) {
                     const Type* key = Resolve(*map.key.type);
                     const Type* value = Resolve(*map.value.type);
                     return key == nullptr || value == nullptr ? nullptr : terms.MapOf(key, value);
                   },
                   [](const auto&) -> const Type* { return nullptr; }},
        pattern.node);
  }

  Context& context_;
  const ast::Signature& signature_;
  std::map<std::string_view, const Type*> variables_;
  std::vector<const Type*> types_;  // Of the parameters that have arguments.
};

// As in any other expression, a placeholder where a number is wanted makes the result absent.
const Term* ExtremeOfUntyped(Context& context, std::string_view name, const Operand& a,
                             const Operand& b) {
  TermPool& terms = context.terms;
  const Term* left = ReadOrdered(context, a);
  Term* extreme = terms.Call(Kind::kVerbatim, name, {left, ReadOrdered(context, b)});
  extreme->appearance = left->appearance;
  return terms.Only(terms.Present(CompareUntyped(context, a, b)), extreme);
}

}  // namespace

const Term* CallIntrinsic(Context& context, const Intrinsic& intrinsic,
                          std::span<const Operand> arguments, Span span) {
  const Signatures signatures(intrinsic);
  std::optional<Overload> best;
  int least = kImpossible / 2;
  for (const ast::Signature& signature : signatures.syntax.signatures) {
    Overload overload(context, signature);
    if (const int cost = overload.Cost(arguments); cost < least) {
      least = cost;
      best.emplace(std::move(overload));
    }
  }
  if (!best) {
    std::string forms;
    for (const auto& line : absl::StrSplit(std::string(intrinsic.signatures), '\n'))
      forms +=
          fmt::format("{}{}{}", forms.empty() ? "" : " or ", intrinsic.name, std::string(line));
    context.Fail(span, "these arguments do not fit {}", forms);
  }
  Term* call =
      At(span, best->Call(intrinsic.name, arguments),
         fmt::format("to allow for that, write `orelse({}, absent)`", context.TextOf(span)));
  if (call->kind() == Kind::kVerbatim && (intrinsic.name == "min" || intrinsic.name == "max"))
    return ExtremeOfUntyped(context, intrinsic.name, arguments[0], arguments[1]);
  call->is_impure = intrinsic.effect == Effect::kVaries || intrinsic.effect == Effect::kExternal;
  if (intrinsic.effect == Effect::kVaries) call->is_invariant = false;
  if (intrinsic.effect != Effect::kExternal || !call->is_invariant) return call;
  call->remedy.clear();
  if (!arguments.empty() && ConstantOf(arguments[0]) != nullptr)
    context.plan.traits.files.insert(ConstantOf(arguments[0])->text);
  return Hoist(context, "LOADED", call);
}

std::string NameOfParameter(const Intrinsic& intrinsic, size_t position) {
  const Signatures signatures(intrinsic);
  for (const ast::Signature& signature : signatures.syntax.signatures) {
    const auto& parameters = signature.function.parameters;
    if (position < parameters.size()) return std::string(parameters[position].name.text);
    if (signature.is_variadic) return "...";
  }
  return "";
}

}  // namespace szl::query
