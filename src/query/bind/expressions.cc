#include "query/bind/expressions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <algorithm>

#include "base/overloaded.h"
#include "check/predeclared.h"
#include "query/bind/aggregates.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "query/program_text.h"
#include "runtime/utf8.h"
#include "syntax/literal.h"
#include "types/spelling.h"

namespace szl::query {
namespace {

using Form = Term::Form;

// Terms share subterms, so a short query could otherwise expand to an enormous program.
constexpr uint64_t kMaxTermSize = 50'000;

const ast::Literal* AsQuotedText(const ast::Expr& expr) {
  const auto* literal = std::get_if<ast::Literal>(&expr.node);
  return literal != nullptr && literal->kind == Kind::kString ? literal : nullptr;
}

const Term* BindQuotedText(Context& context, std::string token, Span span) {
  if (token.starts_with('\'')) {
    const std::string inside = token.substr(1, token.size() - 2);
    token = '"' +
            absl::StrReplaceAll(inside, {{"\\\\", "\\\\"}, {"\\\"", "\\\""}, {"\"", "\\\""}}) + '"';
  }
  const Result<LiteralValue> literal = ReadQuoted(token);
  if (!literal.ok() || !FindLostEscape(token).empty()) {
    context.Fail(span, "{}; between backquotes, a backslash is only a backslash",
                 literal.ok() ? Excerpt(FindLostEscape(token)) + " is no escape"
                              : literal.status().message());
  }
  return context.terms.Literal(Kind::kString, literal->value);
}

const Term* BindLiteral(Context& context, const ast::Literal& literal, Span span) {
  if (literal.kind == Kind::kString) return BindQuotedText(context, literal.value.text, span);
  const std::string_view text = context.TextOf(span);
  if (literal.kind == Kind::kInt && text.size() > 1 && text[0] == '0' &&
      absl::ascii_isdigit(text[1])) {
    context.Fail(span, "this would be octal; drop the zero for a number, or quote it for a code");
  }
  Term* term = context.terms.Literal(literal.kind, literal.value);
  if (literal.kind == Kind::kFloat || literal.kind == Kind::kDuration) term->text = text;
  return term;
}

// Null if the name is not that of a constant.
const Term* BindConstant(Context& context, std::string_view name) {
  TermPool& terms = context.terms;
  if (name == "now") return Now(context);
  if (name == "absent") return terms.Absent(BasicType(Kind::kVoid));
  const auto found = std::ranges::find(AllPredeclared(), name, &Predeclared::name);
  if (found == AllPredeclared().end() || found->form != Predeclared::Form::kConstant)
    return nullptr;
  // The language's SECOND, MINUTE and HOUR are times, but stand for lengths of time.
  if (found->kind == Kind::kTime) return terms.Literal(Kind::kDuration, {found->bits * 1000});
  Term* constant = terms.Literal(found->kind, {found->bits});
  constant->text = name;
  return constant;
}

Mention& NoteMention(Context& context, const std::string& path, Span span) {
  const auto [entry, is_new] = context.mentions.try_emplace(path);
  if (is_new) entry->second.field = {path, span, AdviseOnName(*context.scope, path)};
  entry->second.is_tested |= context.is_within_test;
  return entry->second;
}

// Stands for a field that no record can have, which is an error unless the query tests for it.
Operand ImpossibleField(Context& context, const std::string& path, Span span) {
  NoteMention(context, path, span).is_impossible = true;
  Term* absent = context.terms.Copy(*Read(context, {span, BindConstant(context, "absent")}));
  absent->is_invariant = false;  // Otherwise "same for every row" would mask the real error.
  return {span, absent};
}

Operand BindElement(Context& context, const Operand& base, const Operand& index, Span span) {
  TermPool& terms = context.terms;
  const auto element = [&terms, span](const Term* collection, const Term* key) {
    const Type* type = terms.OptionalOf(collection->type->plain().element.type);
    return At(span, terms.Call(type, "element", {collection, key}));
  };
  if (base.field != nullptr && DeclaredKind(*base.field) == Kind::kVerbatim) {
    const OpenField& field = *base.field;
    const bool is_map = IsDeclaredAs(field, SchemaField::Shape::kMap) ||
                        (IsText(KindOf(index)) && !IsDeclaredAs(field, SchemaField::Shape::kArray));
    const Term* key = Read(context, index, is_map ? DeclaredKeyKind(field) : Kind::kInt);
    return ElementOf(context, field, [=, &context, &field](const Type* type) {
      return element((is_map ? ReadMap : ReadArray)(context, field, type), key);
    });
  }
  const Term* collection = Read(context, base);
  if (collection->kind() == Kind::kArray)
    return {span, element(collection, Read(context, index, Kind::kInt))};
  if (collection->kind() == Kind::kMap)
    return {span,
            element(collection, Read(context, index, collection->type->plain().key.type->kind))};
  context.Fail(base.span, "this is {}, which has no elements{}", Describe(collection->kind()),
               IsText(collection->kind()) ? "; a slice such as `[0:1]` gives characters" : "");
}

Operand BindMemberOf(Context& context, const Operand& base, std::string_view name, Span span) {
  const bool is_map = base.field != nullptr ? IsDeclaredAs(*base.field, SchemaField::Shape::kMap)
                                            : KindOf(base) == Kind::kMap;
  if (is_map) return BindElement(context, base, {span, context.terms.String(name)}, span);
  if (base.field == nullptr || DeclaredKind(*base.field) != Kind::kVerbatim) {
    const std::string_view text = context.TextOf(base.span);
    context.Fail(span, "`{}` is {}, which has no members{}", text, Describe(KindOf(base)),
                 IsText(KindOf(base))
                     ? fmt::format("; if it holds JSON, start with `extract json in {} |`", text)
                     : "");
  }
  Operand member = MemberOf(context, *base.field, name);
  if (!member.field->is_seen && IsDeclaredAs(*base.field, SchemaField::Shape::kObject))
    return ImpossibleField(context, member.field->path, span);
  return member;
}

Operand BindPath(Context& context, const ast::Path& path, Span span) {
  if (path.size() > kMaxPathLength)
    context.Fail(span, "a path has at most {} names", kMaxPathLength);
  // A flat record may have dots in its names, as Zeek's `id.orig_h` does.
  std::string whole;
  for (const ast::Name& name : path) whole += (whole.empty() ? "" : ".") + std::string(name.text);
  const std::optional<Operand> first =
      FindColumn(context, *context.scope, path[0].text, path[0].span);
  if (!first) return BindName(context, whole, span);
  Operand operand = *first;
  operand.span = path[0].span;
  for (const ast::Name& name : std::span(path).subspan(1)) {
    const Span so_far = Join(operand.span, name.span);
    operand = BindMemberOf(context, operand, name.text, so_far);
    operand.span = so_far;
  }
  return operand;
}

// `field[...]` is a column by any name or by its position. Nothing if it is an ordinary subscript.
std::optional<Operand> BindFieldByKey(Context& context, const ast::Subscript& subscript,
                                      Span span) {
  const auto* base = std::get_if<ast::Identifier>(&subscript.base->node);
  if (base == nullptr || base->name != "field" || IsKnown(*context.scope, "field"))
    return std::nullopt;
  const auto* key = std::get_if<ast::Literal>(&subscript.begin->node);
  if (key != nullptr && key->kind == Kind::kString && subscript.end == nullptr) {
    const Override only_fields(context.wants_field, true);
    return BindName(context, ConstantOf(Bind(context, *subscript.begin))->text, span);
  }
  const Schema& schema = *context.options.schema;
  if (!schema.is_positional && (schema.format->cells || !schema.has_lines)) {
    context.Fail(span, "the input is a table whose columns have names, so write the name{}",
                 schema.has_lines ? "; if its first row is data, give --noheader" : "");
  }
  context.plan.traits.names_known_field |= schema.is_positional;
  if (key == nullptr || key->kind != Kind::kInt || static_cast<int64_t>(key->value.bits) < 0 ||
      subscript.end != nullptr || !schema.is_positional)
    return std::nullopt;
  return FindColumn(context, *context.scope, fmt::format("field{}", key->value.bits));
}

Operand BindSlice(Context& context, const Operand& base, const ast::Subscript& slice, Span span) {
  const bool is_words = base.field != nullptr && base.field->path == "field";
  const Term* whole =
      is_words ? ReadArray(context, *base.field, BasicType(Kind::kString)) : Read(context, base);
  if (whole->kind() != Kind::kArray && whole->kind() != Kind::kBytes)
    whole = Read(context, base, Kind::kString);
  const Override within(context.subscripted, whole);
  const Term* begin = Read(context, Bind(context, *slice.begin), Kind::kInt);
  const Term* end = Read(context, Bind(context, *slice.end), Kind::kInt);
  return {span,
          At(span, context.terms.Lifted(Form::kSubscript, whole->type, "", {whole, begin, end}))};
}

Operand BindSubscript(Context& context, const ast::Subscript& subscript, Span span) {
  if (subscript.begin == nullptr) {
    context.Fail(span, "an index is missing; `each x in {} |` gives a row for each element",
                 context.TextOf(subscript.base->span));
  }
  if (const std::optional<Operand> column = BindFieldByKey(context, subscript, span))
    return *column;
  const Operand base = Bind(context, *subscript.base);
  if (subscript.end != nullptr) return BindSlice(context, base, subscript, span);

  // `a[$ - 1]` is `a[-1]`.
  const ast::Expr* index_expr = subscript.begin;
  const auto* difference = std::get_if<ast::Binary>(&index_expr->node);
  if (difference != nullptr && difference->op.kind == TokenKind::kMinus &&
      std::holds_alternative<ast::Dollar>(difference->left->node)) {
    const ast::Unary negation = {TokenKind::kMinus, difference->right};
    return BindElement(context, base, BindUnary(context, negation, index_expr->span), span);
  }
  const Operand index = Bind(context, *index_expr);
  if (base.field != nullptr && KindOf(index) == Kind::kString && ConstantOf(index) != nullptr)
    return BindMemberOf(context, base, ConstantOf(index)->text, span);
  return BindElement(context, base, index, span);
}

// Reads every `step`th item from `first` on as one common kind, and returns that type.
const Type* ReadItems(Context& context, std::span<const Operand> items, size_t first, size_t step,
                      Terms& read) {
  Kind kind = KindOf(items[first]);
  for (size_t i = first; i < items.size(); i += step) {
    if (KindOf(items[i]) != kind) kind = IsNumeric(kind) ? Kind::kNumber : Kind::kString;
  }
  if (kind == Kind::kVerbatim || !HasNoParts(kind)) kind = Kind::kString;
  for (size_t i = first; i < items.size(); i += step) read[i] = Read(context, items[i], kind);
  return BasicType(kind);
}

Operand BindComposite(Context& context, const ast::Composite& composite, Span span) {
  TermPool& terms = context.terms;
  if (composite.items.empty()) context.Fail(span, "this has no items");
  std::vector<Operand> items;
  for (const ast::Expr* item : composite.items) items.push_back(Bind(context, *item));
  Terms read(items.size());
  const Type* type = composite.has_pairs ? terms.MapOf(ReadItems(context, items, 0, 2, read),
                                                       ReadItems(context, items, 1, 2, read))
                                         : terms.ArrayOf(ReadItems(context, items, 0, 1, read));
  const Term* list = terms.Make(composite.has_pairs ? Form::kPairs : Form::kList, type, "", read);
  const Term* value =
      terms.Make(Form::kCall, type, "convert", {terms.Atom(type, Spell(*type)), list});
  if (value->is_invariant) return {span, Hoist(context, "ITEMS", value)};
  for (const Term* item : read) {
    if (item->may_be_absent()) value = terms.Only(terms.Present(item), value);
  }
  return {span, value};
}

// A call or a sum of times that is the same for every row is computed once, and so also fails
// before any input is read.
bool IsWorthHoisting(const Term* term) {
  return term != nullptr && term->is_invariant && term->origin &&
         (term->form == Form::kCall ||
          (term->form == Form::kBinary && term->kind() == Kind::kTime));
}

bool HasUnknownName(const Scope& scope, const ast::Expr& expr) {
  const auto* name = std::get_if<ast::Identifier>(&expr.node);
  if (name != nullptr) return name->name != ast::kAllColumns && !IsKnown(scope, name->name);
  return std::ranges::any_of(ast::OperandsOf(expr), [&](const ast::Expr* operand) {
    return HasUnknownName(scope, *operand);
  });
}

Operand BindNode(Context& context, const ast::Expr& expr) {
  TermPool& terms = context.terms;
  const Span span = expr.span;
  return std::visit(
      Overloaded{
          [&](const ast::Literal& literal) -> Operand {
            return {span, BindLiteral(context, literal, span)};
          },
          [&](const ast::TimeLiteral& literal) -> Operand {
            return {span, Read(context, {span, terms.String(literal.text)}, Kind::kTime)};
          },
          [&](const ast::Identifier& identifier) {
            const bool counts = context.grouping != nullptr && IsBareCount(expr);
            return counts ? BindAggregate(context, expr) : BindName(context, identifier.name, span);
          },
          [&](const ast::Member& member) {
            const ast::Path path = ast::PathOf(expr);
            if (!path.empty()) return BindPath(context, path, span);
            return BindMemberOf(context, Bind(context, *member.base), member.name.text, span);
          },
          [&](const ast::Subscript& subscript) { return BindSubscript(context, subscript, span); },
          [&](const ast::Dollar&) -> Operand {
            if (context.subscripted == nullptr)
              context.Fail(span, "`$` stands only in a slice; the last element is `[-1]`");
            return {span, terms.Call(Kind::kInt, "len", {context.subscripted})};
          },
          [&](const ast::Unary& unary) { return BindUnary(context, unary, span); },
          [&](const ast::Binary& binary) { return BindBinary(context, binary, span); },
          [&](const ast::Conditional& choice) {
            const Term* condition = BindCondition(context, *choice.condition);
            const Operand then = Bind(context, *choice.then);
            return BindChoice(context, then, Bind(context, *choice.otherwise), span,
                              [&terms, condition](const Term* a, const Term* b) {
                                return terms.Conditional(condition, a, b);
                              });
          },
          [&](const ast::Call& call) {
            return IsAggregateCall(expr) ? BindAggregate(context, expr)
                                         : BindCall(context, call, span);
          },
          [&](const ast::Composite& composite) { return BindComposite(context, composite, span); },
          [&](const auto&) -> Operand {
            context.Fail(span, "a query has no statements; write `c ? a : b` to choose a value");
          },
      },
      expr.node);
}

bool MayNeverOccur(const OpenField& field) {
  const SchemaField* sampled = field.sampled;
  return !field.is_seen || (sampled != nullptr && sampled->may_be_lacking &&
                            sampled->present == 0 && !field.alternatives);
}

}  // namespace

std::span<const Token> Context::TokensOf(Span span) const {
  const auto start = [](const Token& token) { return token.span.begin; };
  return {std::ranges::lower_bound(tokens, span.begin, {}, start),
          std::ranges::lower_bound(tokens, span.end, {}, start)};
}

Operand Bind(Context& context, const ast::Expr& expr) {
  const Override deeper(context.depth, context.depth + 1);
  if (context.depth > kMaxExpressionDepth)
    context.Fail(expr.span, "an expression has at most {} levels", kMaxExpressionDepth);
  Operand operand = RepeatsColumn(context, expr)
                        ? *FindWritten(context, *context.scope, Written(context, expr))
                        : BindNode(context, expr);
  operand.span = expr.span;
  if (operand.term != nullptr && operand.term->size > kMaxTermSize)
    context.Fail(expr.span, "this is too large; compute a part of it in a stage of its own");
  if (IsWorthHoisting(operand.term) && !context.is_within_test)
    operand.term =
        Hoist(context, operand.term->kind() == Kind::kTime ? "MOMENT" : "VALUE", operand.term);
  if (const OpenField* field = operand.field; field != nullptr && MayNeverOccur(*field)) {
    UnseenField& unseen = NoteMention(context, field->path, expr.span).field;
    unseen.is_extracted |= field->schema != context.options.schema;
    unseen.is_late |= context.late_schemas.contains(field->schema);
  }
  return operand;
}

Operand BindPattern(Context& context, const ast::Expr& expr) {
  const ast::Literal* literal = AsQuotedText(expr);
  if (literal == nullptr) return Bind(context, expr);
  const std::string& token = literal->value.text;
  if (!IsValidUtf8(token) || token.find('\0') != std::string::npos)
    context.Fail(expr.span, "this pattern is not UTF-8 text");
  return {expr.span, At(expr.span, context.terms.String(token.substr(1, token.size() - 2)))};
}

Operand BindColumn(Context& context, const ast::Expr& expr) {
  const Operand operand = Bind(context, expr);
  if (AsQuotedText(expr) != nullptr && IsKnown(*context.scope, ConstantOf(operand)->text)) {
    context.Fail(expr.span, "this is a constant; for the field of that name, write `field[{}]`",
                 context.TextOf(expr.span));
  }
  return operand;
}

const Term* BindCondition(Context& context, const ast::Expr& expr) {
  if (AsQuotedText(expr) != nullptr) {
    context.Fail(expr.span, "this is text, not a condition; to search for it, write `line ~ {}`",
                 context.TextOf(expr.span));
  }
  return Read(context, Bind(context, expr), Kind::kBool);
}

Operand BindName(Context& context, std::string_view name, Span span) {
  if (name == ast::kAllColumns) context.Fail(span, "`*` stands only for a whole column");
  const bool may_be_constant = !context.wants_field && !IsSureToHave(*context.scope, name);
  if (const Term* constant = may_be_constant ? BindConstant(context, name) : nullptr) {
    const SchemaField* field = context.options.schema->Find(name);
    if (field != nullptr && field->name == name && IsKnown(*context.scope, name)) {
      context.Fail(span, "`{0}` is also a field; write `field[\"{0}\"]` for that{1}", name,
                   name == "now" ? ", or `now()` for the time" : "");
    }
    return {span, constant};
  }
  if (may_be_constant && (name == "null" || name == "NULL") && !IsKnown(*context.scope, name))
    context.Fail(span, "there is no null; `def(x)` tests whether `x` is present");
  std::optional<Operand> column = FindColumn(context, *context.scope, name, span);
  if (column) {
    column->span = span;
    return *column;
  }
  if (context.grouping != nullptr) {
    context.Fail(span,
                 "`{0}` is not an aggregate; put it after `by`, or write one such as `max({0})`",
                 name);
  }
  return ImpossibleField(context, std::string(name), span);
}

const Term* Now(Context& context) {
  if (context.now != nullptr) return context.now;
  const absl::Time now = absl::FromUnixMicros(static_cast<int64_t>(context.options.now));
  const std::string literal =
      absl::FormatTime("T\"%Y-%m-%dT%H:%M:%E*SZ\"", now, absl::UTCTimeZone());
  return context.now = Hoist(context, "NOW", context.terms.Atom(BasicType(Kind::kTime), literal));
}

const Term* Hoist(Context& context, std::string_view name, const Term* value) {
  const Term*& known = context.statics[TextOf(*value)];
  if (known == nullptr)
    known = context.terms.Declare(context.plan.ClaimName(name), value, Variable::Lifetime::kJob);
  return known;
}

std::string Written(const Context& context, const ast::Expr& expr) {
  const std::span<const Token> tokens = context.TokensOf(expr.span);
  std::string text;
  for (const Token& token : tokens) {
    const bool is_function =
        &token == tokens.data() && std::holds_alternative<ast::Call>(expr.node);
    text +=
        (is_function ? absl::AsciiStrToLower(std::string(token.text)) : std::string(token.text)) +
        ' ';
  }
  return text == "count ( * ) " || text == "count ( ) " ? "count " : text;
}

bool RepeatsColumn(const Context& context, const ast::Expr& expr) {
  if (context.source == nullptr && context.scope->is_unchanged) return false;
  if (!HasWritten(*context.scope, Written(context, expr))) return false;
  const bool is_aggregate = IsAggregateCall(expr) || IsBareCount(expr);
  if (is_aggregate && context.grouping != nullptr) return false;
  return HasUnknownName(*context.scope, expr);
}

std::string NameLike(const Context& context, const ast::Expr& expr) {
  constexpr size_t kMostWords = 4;
  const std::span<const Token> tokens = context.TokensOf(expr.span);
  if (tokens.size() == 4 && tokens[0].text == "field" && tokens[2].kind == TokenKind::kString)
    return IdentifierLike(tokens[2].text.substr(1, tokens[2].text.size() - 2));
  std::string name;
  size_t words = 0;
  for (const Token& token : tokens) {
    const bool is_word = token.kind == TokenKind::kIdentifier || IsKeyword(token.kind);
    const bool is_digits = token.kind == TokenKind::kNumber && !name.empty() &&
                           std::ranges::all_of(token.text, absl::ascii_isdigit);
    if ((is_word || is_digits) && ++words <= kMostWords)
      name += fmt::format("{}{}", name.empty() ? "" : "_", token.text);
  }
  return name.empty() ? "value" : name;
}

}  // namespace szl::query
