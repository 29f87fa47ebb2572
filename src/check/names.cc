// Scopes, and what names and dotted paths stand for.
#include <utility>
#include <vector>

#include "base/suggest.h"
#include "base/warnings.h"
#include "check/constructs.h"
#include "check/remedy.h"
#include "intrinsics/intrinsic.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

using Role = Symbol::Role;

enum class Search : uint8_t {
  kAnything,
  kType,           // A tuple's fields and statics hide no type.
  kOutsideTuples,  // Nor do its types.
};

Symbol* FindIn(const Scope& scope, std::string_view name) {
  const auto found = scope.symbols.find(name);
  return found == scope.symbols.end() ? nullptr : found->second;
}

bool HasNameStarting(const Scope& scope, std::string_view start) {
  const auto next = scope.symbols.lower_bound(start);
  return next != scope.symbols.end() && next->first.starts_with(start);
}

// Reads each underscore both ways, but follows a reading only while some name starts with it.
Symbol* FindByUnderscores(const Scope& scope, std::string_view name) {
  std::vector<std::string> readings = {std::string(name)};
  for (size_t at = name.find('_'); at != std::string_view::npos; at = name.find('_', at + 1)) {
    for (std::string& reading : std::exchange(readings, {})) {
      for (const char joint : {'.', '_'}) {
        reading[at] = joint;
        if (HasNameStarting(scope, std::string_view(reading).substr(0, at + 1))) {
          readings.push_back(reading);
        }
      }
    }
  }
  for (const std::string& reading : readings) {
    Symbol* symbol = FindIn(scope, reading);
    if (symbol != nullptr && symbol->role == Role::kType) return symbol;
  }
  return nullptr;
}

// The message `a.b.M` may also be written `a_b_M`.
Symbol* FindByUnderscores(const CheckContext& context, std::string_view name) {
  constexpr size_t kLongestName = 1000;  // The search is quadratic in the length.
  if (name.size() > kLongestName) return nullptr;
  for (const Scope* scope : context.scopes) {
    if (Symbol* symbol = FindByUnderscores(*scope, name)) return symbol;
  }
  return nullptr;
}

// Searching every name for each of very many errors would take long.
bool WantsSuggestions(const CheckContext& context) {
  constexpr size_t kMostSuggestions = 100;
  return context.diagnostics.error_count() < kMostSuggestions;
}

Symbol* Find(CheckContext& context, std::string_view name, Search search) {
  for (size_t i = context.scopes.size(); i-- > 0;) {
    const Scope& scope = *context.scopes[i];
    Symbol* symbol = FindIn(scope, name);
    if (symbol == nullptr) continue;
    if (scope.tuple == nullptr || search == Search::kAnything) return symbol;
    if (search == Search::kType && symbol->role == Role::kType) return symbol;
  }
  const Intrinsic* intrinsic = FindIntrinsic(name);
  if (intrinsic == nullptr) return nullptr;
  Symbol& symbol = context.symbols.emplace_back(
      Symbol{.role = Role::kIntrinsic, .name = std::string(name), .intrinsic = intrinsic});
  context.scopes.front()->symbols.emplace(symbol.name, &symbol);
  return &symbol;
}

void ReportUndeclared(CheckContext& context, std::span<const ast::Name> path, Search search) {
  std::vector<std::string_view> known;
  if (WantsSuggestions(context)) {
    for (const Scope* scope : context.scopes) {
      for (const auto& [name, symbol] : scope->symbols) {
        const bool fits = search == Search::kAnything || symbol->role == Role::kType;
        if (fits && symbol->type != nullptr) known.push_back(name);
      }
    }
    if (search == Search::kAnything) {
      for (const Intrinsic* intrinsic : AllIntrinsics()) known.push_back(intrinsic->name);
    }
  }
  const Span whole = Join(path.front().span, path.back().span);
  const bool is_type = search != Search::kAnything;
  const Span span =
      is_type || !Suggestion(context.Text(whole), known).empty() ? whole : path[0].span;
  const std::string_view remedy = is_type ? "" : ForeignNameRemedy(context.Text(span));
  context.Error(span, "{} is not declared{}", context.Quote(span),
                remedy.empty() ? Suggestion(context.Text(span), known) : std::string(remedy));
}

// The longest start of `path` that is declared as one name, such as a message in a package.
Resolved FindStart(CheckContext& context, std::span<const ast::Name> path, Search search) {
  Resolved start = {Find(context, path[0].text, search), path[0].span, path.subspan(1)};
  const bool has_fields = start.symbol != nullptr && start.symbol->role == Role::kVariable;
  if (has_fields && search == Search::kAnything) return start;
  std::string dotted(path[0].text);
  for (size_t i = 1; i < path.size(); ++i) {
    (dotted += '.') += path[i].text;
    if (Symbol* symbol = Find(context, dotted, search)) {
      start = {symbol, Join(path[0].span, path[i].span), path.subspan(i + 1)};
    }
  }
  if (start.symbol == nullptr) start.symbol = FindByUnderscores(context, path[0].text);
  if (start.symbol == nullptr) ReportUndeclared(context, path, search);
  return start;
}

bool CheckIsReady(CheckContext& context, const Symbol& symbol, Span span) {
  if (symbol.type != nullptr || symbol.role == Role::kIntrinsic) return true;
  context.Error(span, "`{}` is used in its own declaration, which hides any other `{}`",
                symbol.name, symbol.name);
  return false;
}

Resolved Resolve(CheckContext& context, std::span<const ast::Name> path, Search search) {
  Resolved found = FindStart(context, path, search);
  while (found.symbol != nullptr) {
    if (!CheckIsReady(context, *found.symbol, found.span)) return {};
    if (found.symbol->role != Role::kType || found.fields.empty()) return found;
    const ast::Name& member = found.fields.front();
    found = {FindMember(context, *found.symbol->type, member), Join(found.span, member.span),
             found.fields.subspan(1)};
  }
  return {};
}

// Each function between the use and the declaration needs the variable's frame.
void NoteCapture(CheckContext& context, const Symbol& symbol) {
  const int level = symbol.frame->level;
  for (Frame* frame = context.at.frame; frame->level > level; frame = frame->outer) {
    if (frame->captured == nullptr || frame->captured->frame->level < level) {
      frame->captured = &symbol;
    }
  }
}

void WarnIfUndefined(CheckContext& context, const Symbol& symbol, Span span) {
  const bool runs_in_order = symbol.repeat_depth == context.at.repeat_depth;
  if (symbol.starts_undefined && symbol.assignments == 0 && runs_in_order &&
      !context.at.expects_undefined) {
    context.diagnostics.Warning(span, warning::kUnassigned(symbol.name));
  }
}

}  // namespace

Symbol& Declare(CheckContext& context, Symbol symbol) {
  Symbol& added = context.symbols.emplace_back(std::move(symbol));
  if (added.variable != nullptr) context.variable_symbols[added.variable] = &added;
  if (added.name.empty()) return added;
  const auto [entry, is_new] = context.scopes.back()->symbols.emplace(added.name, &added);
  if (!is_new) {
    context.Error(added.span, "`{}` is already declared", added.name);
    context.diagnostics.Note(entry->second->span, "this is the first declaration");
  }
  return added;
}

Symbol MakeVariable(CheckContext& context, ast::Name name, const Type* type, bool is_static) {
  tree::Variable* variable = context.build.Variable(name.span, name.text, type);
  variable->is_static = is_static;
  return {.role = Role::kVariable,
          .name = variable->name,
          .span = name.span,
          .type = type,
          .variable = variable,
          .frame = is_static ? nullptr : context.at.frame,
          .static_depth = context.at.static_depth,
          .repeat_depth = context.at.repeat_depth};
}

Symbol& DeclareVariable(CheckContext& context, ast::Name name, const Type* type, bool is_static) {
  return Declare(context, MakeVariable(context, name, type, is_static));
}

Resolved ResolveValue(CheckContext& context, std::span<const ast::Name> path) {
  return Resolve(context, path, Search::kAnything);
}

const Type* ResolveTypeName(CheckContext& context, const ast::NamedType& name) {
  const Resolved found =
      Resolve(context, name.path, name.skips_tuples ? Search::kOutsideTuples : Search::kType);
  if (found.symbol == nullptr) return ErrorType();
  if (found.symbol->role == Role::kType) return found.symbol->type;
  context.Error(found.span, "{} is not a type", context.Quote(found.span));
  if (found.symbol->role == Role::kVariable) {
    context.diagnostics.Note(found.symbol->span, "it is declared as a variable here");
  }
  return ErrorType();
}

Symbol* FindMember(CheckContext& context, const Type& tuple, const ast::Name& name) {
  if (IsError(&tuple)) return nullptr;
  const Scope& members = context.members[&tuple];
  if (Symbol* member = FindIn(members, name.text)) return member;
  std::vector<std::string_view> known;
  if (WantsSuggestions(context)) {
    for (const auto& [member_name, symbol] : members.symbols) known.push_back(member_name);
  }
  context.Error(name.span, "type {} has no field `{}`{}", Spell(tuple), name.text,
                Suggestion(name.text, known));
  return nullptr;
}

Symbol* FindName(CheckContext& context, std::string_view name) {
  return Find(context, name, Search::kAnything);
}

std::string Suggestion(std::string_view name, std::span<const std::string_view> candidates) {
  const std::optional<std::string_view> nearest = NearestName(name, candidates);
  return nearest ? fmt::format("; did you mean `{}`?", *nearest) : "";
}

const tree::Expr* UseSymbol(CheckContext& context, const Symbol& symbol, Span span) {
  if (!CheckIsReady(context, symbol, span)) return context.build.Error(span);
  if (symbol.role == Role::kType) {
    return context.Error(span, "{} is a type, not a value", context.Quote(span));
  }
  if (symbol.role == Role::kIntrinsic) {
    return context.Error(span, "`{}` is an intrinsic, so it can only be called", symbol.name);
  }
  if (symbol.role == Role::kField) {
    return context.Error(span, "`{}` is a field: select it from a tuple with `.`", symbol.name);
  }
  if (symbol.is_unbound) {
    return context.Error(span, "the `all` quantifier `{}` has no one value here", symbol.name);
  }
  if (symbol.frame != nullptr) {
    if (symbol.static_depth != context.at.static_depth) {
      return context.Error(span, "`{}` is not static, so it cannot help to initialize a static",
                           symbol.name);
    }
    // CheckFinallyBlocks decides about functions, once it is known whether they are ever assigned.
    if (context.at.is_in_finally && context.IsOfRecord(symbol) &&
        symbol.type->kind != Kind::kFunction) {
      return context.Error(span, "{}", UnseenByFinally(symbol));
    }
    ++context.record_uses;
    NoteCapture(context, symbol);
    WarnIfUndefined(context, symbol, span);
  }
  // Each call of a function makes different closures, if they use its variables: even constant
  // ones.
  const bool is_of_outer_call = symbol.frame != nullptr && symbol.frame != context.at.frame &&
                                symbol.frame->function != nullptr;
  if (symbol.value != nullptr && !is_of_outer_call) {
    context.output.folded_uses.emplace_back(span, symbol.variable);
    return context.build.Expr(span, symbol.type, symbol.value->node);
  }
  return context.build.Reference(span, symbol.variable);
}

}  // namespace szl::check
