// --set=NAME=VALUE. The value is only ever a string literal to convert, and never program text.
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <string>
#include <vector>

#include "check/constructs.h"
#include "check/expressions/evaluate.h"
#include "runtime/utf8.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

bool IsSettable(const Symbol& symbol) {
  return symbol.variable != nullptr && symbol.variable->is_static && symbol.type != nullptr &&
         symbol.type->kind != Kind::kTable && symbol.type->kind != Kind::kFunction;
}

// Stricter than the language's own conversions where they would surprise: to them "010" is 8, and
// "yes" is false.
Result<const tree::Expr*> ValueOfSetting(CheckContext& context, const std::string& text,
                                         const Type* type, Span span) {
  Builder& build = context.build;
  if (type->is_optional()) {
    SZL_ASSIGN_OR_RETURN(const tree::Expr* held,
                         ValueOfSetting(context, text, &type->plain(), span));
    return Coerce(context, held, type);
  }
  if (type->kind == Kind::kBytes || type->kind == Kind::kVerbatim)
    return build.Literal(span, type, {.text = text});
  if (!IsValidUtf8(text)) return Error("it is not UTF-8");
  if (type->kind == Kind::kBool) {
    bool truth = false;
    if (!absl::SimpleAtob(text, &truth)) return Error("write true or false");
    return build.Bool(span, truth);
  }
  if (type->kind == Kind::kUint && text.starts_with('-')) return Error("it cannot be negative");
  tree::Convert conversion = {{build.Literal(span, StringType(), {.text = text})}};
  if (type->kind == Kind::kString) return conversion.arguments[0];

  if (!type->is_simple()) {
    conversion.arguments.push_back(build.Literal(span, StringType(), {.text = "json"}));
  } else if (type->kind == Kind::kInt || type->kind == Kind::kUint) {
    conversion.arguments.push_back(build.Int(span, absl::StrContains(text, "0x") ? 16 : 10));
  }
  SZL_RETURN_IF_ERROR(TryConversion(context, conversion, *type));
  return build.Expr(span, type, std::move(conversion));
}

// Messages show the flag as if it were a line of source.
Span SpanOfSetting(CheckContext& context, const std::string& name) {
  return context.output.sources.Add(
      "<commandline>", fmt::format("--set={}={}", name, context.options.settings.at(name)));
}

}  // namespace

const tree::Expr* CheckSetting(CheckContext& context, const Symbol& variable) {
  const auto setting = context.options.settings.find(variable.name);
  if (setting == context.options.settings.end() || !context.IsAtTopLevel() ||
      !IsSettable(variable) || IsError(variable.type)) {
    return nullptr;
  }
  const Span span = SpanOfSetting(context, variable.name);
  const Result<const tree::Expr*> value =
      ValueOfSetting(context, setting->second, variable.type, span);
  if (value.ok()) return *value;
  context.Error(span, "`{}` has type {}{}: {}", variable.name, Spell(*variable.type),
                variable.type->plain().is_simple() ? "" : ", and is set as JSON",
                value.status().message());
  return nullptr;
}

void CheckSettingsAreUsed(CheckContext& context) {
  const auto& declared = context.scopes.back()->symbols;
  std::vector<std::string_view> settable;
  for (const auto& [name, symbol] : declared) {
    if (!IsSettable(*symbol)) continue;
    settable.push_back(name);
    context.output.settable_statics.emplace(name, symbol->variable);
  }
  for (const auto& [name, text] : context.options.settings) {
    const auto found = declared.find(name);
    if (found == declared.end()) {
      context.Error(SpanOfSetting(context, name), "the program has no top-level static `{}`{}",
                    name, Suggestion(name, settable));
    } else if (!IsSettable(*found->second)) {
      context.Error(SpanOfSetting(context, name),
                    "`{}` cannot be set: it is not a static that holds data", name);
      context.diagnostics.Note(found->second->span, "it is declared here");
    }
  }
}

}  // namespace szl::check
