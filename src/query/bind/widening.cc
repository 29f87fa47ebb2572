// `each`, `extract` and `join`, which add fields to a row and keep those that it has.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <filesystem>

#include "base/url.h"
#include "query/bind/barrier.h"
#include "query/bind/expressions.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "query/bind/stages.h"

namespace szl::query {
namespace {

Scope& Widen(Context& context) {
  Scope& scope = context.scopes.emplace_back(Scope{.outer = context.scope});
  context.scope = &scope;
  return scope;
}

const Term* AddReading(Context& context, Loop& loop, std::string_view name,
                       const Term* collection) {
  const Variable& element = context.terms.NewVariable(context.plan.ClaimName(name));
  loop.readings.push_back({&element, collection});
  return context.terms.Refer(element, collection->type->plain().element.type);
}

// Each type that an element is read as becomes one more reading of the loop.
Operand ElementOfField(Context& context, Loop& loop, std::string_view name,
                       const OpenField& field) {
  const auto known = std::make_shared<std::map<const Type*, const Term*>>();
  const Operand element = ElementOf(context, field, [=, &context, &loop, &field](const Type* type) {
    const Term*& reading = (*known)[type];
    if (reading == nullptr) {
      const Term* collection = (loop.is_over_map ? ReadMap : ReadArray)(context, field, type);
      reading = AddReading(context, loop, name, collection);
    }
    return reading;
  });
  context.loop_elements.emplace_back(&loop, element);
  return element;
}

const Schema& Keep(Context& context, Result<Schema> schema, Span span) {
  if (!schema.ok()) context.Fail(span, "{}", schema.status().message());
  return context.schemas.emplace_back(*std::move(schema));
}

const std::string& BindQuoted(Context& context, const Operand& operand) {
  if (KindOf(operand) != Kind::kString || ConstantOf(operand) == nullptr)
    context.Fail(operand.span, "expected text in quotes");
  return ConstantOf(operand)->text;
}

// The name that `a`, `a.b` or `field["a b"]` gives a column.
std::string ColumnNamed(Context& context, const ast::Expr& expr) {
  if (const auto* member = std::get_if<ast::Member>(&expr.node))
    return std::string(member->name.text);
  const auto* subscript = std::get_if<ast::Subscript>(&expr.node);
  if (subscript != nullptr && subscript->begin != nullptr) {
    const Constant* key = ConstantOf(Bind(context, *subscript->begin));
    if (key != nullptr) return key->text.empty() ? fmt::format("field{}", key->bits) : key->text;
  }
  return std::string(context.TextOf(expr.span));
}

// Keys match as text, unless either side has a type: a time or a number has many spellings.
Kind KindOfJoinKey(Kind own, const SchemaField* column) {
  const Kind other = KindNamed(column == nullptr ? "" : column->type, Kind::kVerbatim);
  for (const Kind kind : {own, other}) {
    if (kind == Kind::kTime || kind == Kind::kDuration) return kind;
    if (IsNumeric(kind)) return Kind::kNumber;
  }
  return Kind::kVerbatim;
}

}  // namespace

void BindStage(Context& context, const ast::EachStage& stage, Span span) {
  TermPool& terms = context.terms;
  const Operand collection = Bind(context, *stage.collection);
  const OpenField* field = collection.field;
  const bool is_open = field != nullptr && DeclaredKind(*field) == Kind::kVerbatim;
  Loop& loop = context.plan.loops.emplace_back(Loop{.is_over_map = stage.names.size() == 2});
  const Kind kind = !is_open                                           ? KindOf(collection)
                    : IsDeclaredAs(*field, SchemaField::Shape::kMap)   ? Kind::kMap
                    : IsDeclaredAs(*field, SchemaField::Shape::kArray) ? Kind::kArray
                    : loop.is_over_map                                 ? Kind::kMap
                                                                       : Kind::kArray;
  const std::string_view text = context.TextOf(collection.span);
  if (kind != Kind::kArray && kind != Kind::kMap) {
    context.Fail(collection.span, "this is {}, not an array{}", Describe(kind),
                 IsText(kind) ? fmt::format("; `split({}, \",\")` makes one of a list with commas, "
                                            "and JSON needs its `each` before any grouping",
                                            text)
                              : "");
  }
  if (loop.is_over_map != (kind == Kind::kMap)) {
    context.Fail(span, "`{}` is {}, so write `each {} in {}`", text, Describe(kind),
                 loop.is_over_map ? "x" : "key, value", text);
  }

  const std::string_view name = stage.names.back().text;
  const Operand element =
      is_open ? ElementOfField(context, loop, name, *field)
              : Operand{span, AddReading(context, loop, name, Read(context, collection))};
  Scope& scope = Widen(context);
  loop.key =
      &terms.NewVariable(context.plan.ClaimName(loop.is_over_map ? stage.names[0].text : "i"));
  if (loop.is_over_map) {
    if (stage.names[0].text == name) context.Fail(span, "two columns are named `{}`", name);
    if (is_open && field->carrier != nullptr) loop.keys = KeysInOrder(context, *field);
    const Type* key = is_open ? BasicType(DeclaredKeyKind(*field))
                              : loop.readings[0].collection->type->plain().key.type;
    scope.columns.push_back(
        {std::string(stage.names[0].text), {span, terms.Refer(*loop.key, key)}});
  }
  scope.columns.push_back({std::string(name), element});
  context.pass.steps.emplace_back(&loop);
}

void BindStage(Context& context, const ast::ExtractStage& stage, Span span) {
  const Schema& schema =
      stage.pattern != nullptr
          ? Keep(context,
                 SchemaOfPattern(BindQuoted(context, BindPattern(context, *stage.pattern))),
                 stage.pattern->span)
          : Keep(context, SchemaOfFormat(stage.format.text, context.options.library),
                 stage.format.span);
  const Operand text =
      stage.text != nullptr ? BindColumn(context, *stage.text) : BindName(context, "line", span);
  const Term* bytes = Read(context, text, Kind::kBytes);
  const Conversion found =
      ConvertedRecord(context, schema, "found", bytes, /*may_not_match=*/true, span);
  if (schema.is_closed && !schema.fields.empty())
    Read(context, MemberOf(context, found.field, schema.fields[0]));  // The tuple needs a field.
  context.pass.steps.emplace_back(Filter{context.terms.Present(found.variable)});
  Scope& scope = Widen(context);
  scope.record = &found.field;
  scope.text = bytes;
  if (!context.plan.passes.empty()) context.late_schemas.insert(&schema);
}

void BindStage(Context& context, const ast::JoinStage& stage, Span span) {
  TermPool& terms = context.terms;
  Plan& plan = context.plan;
  const Operand file = Bind(context, *stage.file);
  const std::string& path = BindQuoted(context, file);
  plan.traits.files.insert(path);
  const Schema& schema = Keep(context, context.options.infer_side_file(path), file.span);

  const ast::Expr& column_expr = stage.column != nullptr ? *stage.column : *stage.key;
  // `on user.id` may mean the file's column `id`, but `== user.id` may not.
  std::string column_name(context.TextOf(column_expr.span));
  if (!std::holds_alternative<ast::Member>(column_expr.node) ||
      (stage.column == nullptr && schema.Find(column_name) == nullptr))
    column_name = ColumnNamed(context, column_expr);
  const SchemaField* column = schema.Find(column_name);
  const Operand key_operand = BindColumn(context, *stage.key);
  const Kind key_kind = KindOfJoinKey(KindOf(key_operand), column);

  std::string name =
      IdentifierLike(std::filesystem::path(WithoutSecrets(path)).stem().stem().string());
  if (!absl::ascii_isalpha(name[0])) name = "side";
  Type* tuple = terms.NewTuple();
  const std::string type_name = plan.ClaimName(absl::ascii_toupper(name[0]) + name.substr(1));
  plan.named_types.emplace_back(type_name, tuple);
  const Type* key_type = BasicType(key_kind);
  Terms arguments = {terms.Atom(tuple, type_name), file.term,
                     terms.String(column ? column->name : column_name)};
  if (key_kind != Kind::kVerbatim)
    arguments.push_back(terms.Atom(key_type, std::string(BasicTypeName(key_kind))));
  const Term* rows = Hoist(
      context, absl::AsciiStrToUpper(name),
      At(span, terms.Call(terms.MapOf(key_type, tuple), "loadrecords", std::move(arguments))));
  const Term* key = Read(context, key_operand, key_kind);
  const Term* match = terms.Declare(plan.ClaimName(name + "_row"),
                                    terms.Call(terms.OptionalOf(tuple), "element", {rows, key}));
  const OpenField& record = NewRecord(context, schema, tuple, [match] { return match; });
  if (column == nullptr) {
    context.Fail(column_expr.span, "{} has no column `{}`; {}", WithoutSecrets(path), column_name,
                 AdviseOnName({.record = &record}, column_name));
  }

  Read(context, MemberOf(context, record, *column));  // The tuple needs a field.

  context.pass.steps.emplace_back(
      Evaluation{match->variable});  // The file is checked even if unused.

  // A row with no match must keep its own key.
  const bool shares_name =
      stage.column == nullptr || schema.Find(ColumnNamed(context, *stage.key)) == column;
  Scope& scope = Widen(context);
  scope.record = &record;
  if (shares_name) scope.hidden = column->name;
}

}  // namespace szl::query
