// Matching a call against an intrinsic's signatures. They are parsed when first used, as function
// types in which each capital letter is a type of its own that arguments bind.
#include "intrinsics/intrinsic.h"

#include <algorithm>

#include "base/warnings.h"
#include "check/constructs.h"
#include "check/remedy.h"
#include "check/walk.h"
#include "syntax/lexer.h"
#include "syntax/parse.h"

namespace szl::check {
namespace {

bool IsTypeVariable(const Type& type) { return type.kind == Kind::kVoid && !type.name.empty(); }

std::vector<Signature> ReadSignatures(CheckContext& context, const Intrinsic& intrinsic) {
  Sources& sources = context.output.sources;
  const Span file = sources.Add(fmt::format("<signature of {}>", intrinsic.name),
                                std::string(intrinsic.signatures));
  const std::vector<Token> tokens = Lex(file, sources, context.diagnostics);
  const ast::Program syntax = ParseSignatures(tokens, context.diagnostics);

  Scope letters;
  std::vector<Scope*> scopes = {context.scopes.front(), &letters};
  std::swap(scopes, context.scopes);
  for (const Token& token : tokens) {
    const bool is_capital = token.text.size() == 1 && token.text >= "A" && token.text <= "Z";
    if (is_capital && !letters.symbols.contains(token.text)) {
      NewType(context, Kind::kVoid,
              &Declare(context, {Symbol::Role::kType, std::string(token.text)}));
    }
  }
  std::vector<Signature> signatures;
  for (const auto& [function, required, is_variadic] : syntax.signatures) {
    signatures.push_back({ResolveFunctionType(context, function), required, is_variadic});
  }
  std::swap(scopes, context.scopes);
  return signatures;
}

// One attempt to fit arguments to one signature.
class Match {
 public:
  Match(CheckContext& context, const Signature& signature)
      : context_(context),
        parameters_(signature.function->fields),
        lifts_(signature.function->element.type != VoidType()) {}

  // Leaves each argument that fits with its parameter's type, and returns the first that does not.
  std::optional<size_t> Fit(tree::Exprs& arguments) {
    const size_t count = std::min(arguments.size(), parameters_.size());
    for (size_t i = 0; i < count; ++i) Bind(parameters_[i].type, &arguments[i]->type->plain());
    for (size_t i = 0; i < count; ++i) {
      if (IsUntyped(arguments[i])) {
        const tree::Expr* inferred = InferType(context_, arguments[i]);
        if (inferred != nullptr) Bind(parameters_[i].type, inferred->type);
      }
      const Type* type = Substitute(parameters_[i].type);
      if (type == nullptr) return i;
      const tree::Expr* fitted = (lifts_ ? CoerceOperand : Coerce)(context_, arguments[i], type);
      if (fitted == nullptr) return i;
      arguments[i] = fitted;
    }
    for (const tree::Expr*& extra : std::span(arguments).subspan(count))
      extra = (lifts_ ? LiftOperand : UndefinedIfAbsent)(context_, extra);
    return std::nullopt;
  }

  // Null if a variable in `pattern` is not bound.
  const Type* Substitute(const Type* pattern) {
    if (IsTypeVariable(*pattern)) return bindings_[pattern];
    if (HasNoParts(pattern->kind) || !pattern->name.empty()) return pattern;
    if (pattern->is_optional()) {
      const Type* held = Substitute(&pattern->plain());
      return held == nullptr ? nullptr : context_.types().OptionalOf(held);
    }
    Type* type = context_.types().New(pattern->kind);
    *type = *pattern;
    context_.members[type] = context_.members[pattern];
    bool is_bound = true;
    const auto substitute = [&](Field& part) {
      if (part.type != nullptr) is_bound &= (part.type = Substitute(part.type)) != nullptr;
    };
    substitute(type->key);
    substitute(type->element);
    std::ranges::for_each(type->fields, substitute);
    return is_bound ? type : nullptr;
  }

 private:
  // The first binding of a variable stands. Coerce finds any disagreement.
  void Bind(const Type* pattern, const Type* actual) {
    if (pattern == nullptr || actual == nullptr || actual->kind == Kind::kVoid) return;
    if (IsTypeVariable(*pattern)) {
      if (bindings_[pattern] == nullptr) bindings_[pattern] = actual;
    } else if (pattern->kind == actual->kind && pattern->fields.size() == actual->fields.size()) {
      Bind(pattern->key.type, actual->key.type);
      Bind(pattern->element.type, actual->element.type);
      for (size_t i = 0; i < pattern->fields.size(); ++i) {
        Bind(pattern->fields[i].type, actual->fields[i].type);
      }
    }
  }

  CheckContext& context_;
  const std::vector<Field>& parameters_;
  const bool lifts_;  // A call with no result cannot be absent.
  std::map<const Type*, const Type*> bindings_;
};

bool Takes(const Signature& signature, size_t count) {
  return count >= signature.required &&
         (signature.is_variadic || count <= signature.function->fields.size());
}

const tree::Expr* ReportMismatch(CheckContext& context, const Intrinsic& intrinsic,
                                 std::string_view problem, Span span,
                                 std::string_view remedy = "") {
  const std::string_view name = intrinsic.name.substr(intrinsic.name.starts_with('$') ? 1 : 0);
  std::string forms;
  for (std::string_view rest = intrinsic.signatures; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    forms += fmt::format("{}{}{}", forms.empty() ? "" : " or ", name, line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return context.Error(span, "{}, which does not fit {}{}", problem, forms, remedy);
}

}  // namespace

const tree::Expr* CallIntrinsic(CheckContext& context, const Intrinsic& intrinsic,
                                tree::Exprs arguments, Span span) {
  if (std::ranges::any_of(arguments, [](const tree::Expr* value) { return IsError(value); })) {
    return context.build.Error(span);
  }
  const auto [entry, is_new] = context.signatures.try_emplace(&intrinsic);
  if (is_new) entry->second = ReadSignatures(context, intrinsic);

  std::optional<size_t> furthest_misfit;
  std::string remedy;
  for (const Signature& signature : entry->second) {
    if (!Takes(signature, arguments.size())) continue;
    Match match(context, signature);
    tree::Exprs fitted = arguments;
    if (const std::optional<size_t> misfit = match.Fit(fitted)) {
      if (misfit > furthest_misfit) remedy.clear();
      furthest_misfit = std::max(furthest_misfit, misfit);
      if (misfit == furthest_misfit && remedy.empty()) {
        remedy =
            ConversionRemedy(context, arguments[*misfit], signature.function->fields[*misfit].type);
      }
    } else if (const Type* result = match.Substitute(signature.function->element.type)) {
      for (const tree::Expr*& argument : fitted) argument = RequireValue(context, argument);
      return Lifted(context, ValidateCall(context, {&intrinsic, fitted}, result, span), fitted);
    }
  }
  if (furthest_misfit) {
    const tree::Expr* misfit = arguments[*furthest_misfit];
    return ReportMismatch(context, intrinsic, Describe(context, misfit), misfit->span, remedy);
  }
  const size_t count = arguments.size();
  return ReportMismatch(context, intrinsic,
                        fmt::format("this call has {} argument{}", count, count == 1 ? "" : "s"),
                        span);
}

const tree::Expr* ValidateCall(CheckContext& context, tree::IntrinsicCall call, const Type* result,
                               Span span) {
  CallSite site = MakeCallSite(context, call.arguments, result);
  for (size_t i = 0; i < call.markers.size(); ++i) site.arguments[i].marker = call.markers[i];
  if (!IsSound(site)) return context.build.Error(span);
  if (call.intrinsic->validate != nullptr) {
    const Status status = call.intrinsic->validate(site);
    if (!status.ok()) context.Error(span, "{}", status.message());
  }
  // A search in a constant is rarely meant, unless for a pattern from a table of them.
  const std::string_view name = call.intrinsic->name;
  if ((name.starts_with("match") || name == "regexreplace") && site.arguments.size() > 1 &&
      site.arguments[1].constant && !site.arguments[0].constant &&
      std::holds_alternative<tree::Convert>(tree::WithoutLifting(*call.arguments[0]).node)) {
    context.diagnostics.Warning(span, warning::kSwappedPattern(name));
  }
  return context.build.Expr(span, result, std::move(call));
}

}  // namespace szl::check
