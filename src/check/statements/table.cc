// Table types, table variables and `emit`.
#include <bit>

#include "check/constructs.h"
#include "check/walk.h"
#include "tables/describe.h"
#include "tables/group/aggregate.h"
#include "tables/kinds.h"
#include "types/flattening.h"
#include "types/spelling.h"

namespace szl::check {
namespace {

Field ResolveColumn(CheckContext& context, const ast::Component& component) {
  Field column = ResolveComponent(context, component);
  if (column.type->kind == Kind::kFunction) {
    context.Error(component.type->span, "a table cannot hold functions");
  }
  return column;
}

void ResolveColumns(CheckContext& context, const ast::TableType& syntax, Type& table) {
  Detour detour(context);
  for (const ast::Component& index : syntax.indices) {
    table.fields.push_back(ResolveColumn(context, index));
  }
  table.element = ResolveColumn(context, syntax.element);
  if (syntax.weight) table.weight = ResolveColumn(context, *syntax.weight);

  detour.OpenScope();
  for (const ast::Component& index : syntax.indices) {
    Declare(context, {Symbol::Role::kField, std::string(index.name.text), index.name.span});
  }
}

// An emit takes the tuples in these apart: see runtime/sink.h.
void NoteFlattenedColumns(CheckContext& context, const ast::TableType& syntax, const Type& table) {
  const auto note = [&](const Field& column, const ast::Component& written) {
    context.flattened_columns.emplace_back(column.type, written.type->span);
  };
  for (size_t i = 0; i < table.fields.size(); ++i) note(table.fields[i], syntax.indices[i]);
  if (!table.has_format) note(table.element, syntax.element);
  if (syntax.weight) note(table.weight, *syntax.weight);
}

const tree::Expr* CheckParameter(CheckContext& context, const ast::Expr& syntax, Type& table) {
  Detour detour(context);
  detour.EnterStaticInitializer();
  const tree::Expr* parameter =
      Require(context, CheckExpr(context, syntax), IntType(), "a table's parameter");
  table.table_parameter = context.Text(syntax.span);
  if (const Constant* constant = ConstantOf(parameter)) {
    table.table_parameter = SpellConstant(Kind::kInt, *constant);
    const Status status = CheckTableParameter(static_cast<int64_t>(constant->bits));
    if (!status.ok()) context.Error(syntax.span, "{}", status.message());
  }
  return parameter;
}

double CheckAggregateParameter(CheckContext& context, const ast::Expr& syntax) {
  Detour detour(context);
  detour.EnterStaticInitializer();
  const tree::Expr* value = CheckExpr(context, syntax);
  if (const Constant* constant = ConstantOf(value)) {
    if (value->type->kind == Kind::kFloat) return std::bit_cast<double>(constant->bits);
    if (value->type->kind == Kind::kInt)
      return static_cast<double>(static_cast<int64_t>(constant->bits));
  }
  if (!IsError(value)) context.Error(syntax.span, "this must be a constant int or float");
  return 0;
}

void CheckAggregates(CheckContext& context, const ast::TableType& syntax, Type& table) {
  for (const ast::Aggregate& written : syntax.aggregates) {
    SzlAggregate& aggregate =
        table.aggregates.emplace_back(SzlAggregate{std::string(written.name.text)});
    const size_t earlier_errors = context.diagnostics.error_count();
    for (const ast::Expr* parameter : written.parameters)
      aggregate.parameters.push_back(CheckAggregateParameter(context, *parameter));
    const std::vector<Field>& inputs = table.element.type->fields;
    if (context.diagnostics.error_count() != earlier_errors ||
        inputs.size() != syntax.aggregates.size())
      continue;
    // A type that no table can hold is reported elsewhere.
    const Result<SzlType> input = DescribeValue(*inputs[table.aggregates.size() - 1].type);
    if (const Status made = input.ok() ? MakeAggregate(aggregate, *input).status() : Status();
        !made.ok())
      context.Error(written.span, "{}", made.message());
  }
}

std::string SuggestKind(std::string_view name) {
  const std::vector<std::string_view> kinds = TableKindNames();
  std::string text = Suggestion(name, kinds);
  if (!text.empty()) return text;
  for (const std::string_view kind : kinds)
    (text += text.empty() ? "; the kinds are " : ", ") += kind;
  return text;
}

bool CheckKind(CheckContext& context, const ast::TableType& syntax) {
  const auto [name, span] = syntax.kind;
  const std::optional<SzlTabKind> kind = FindTableKind(name);
  if (!kind) {
    context.Error(span, "`{}` is not a kind of table{}", name, SuggestKind(name));
  } else if (kind->has_parameter && syntax.parameter == nullptr) {
    context.Error(span, "`{0}` needs a parameter, as in `{0}(10)`", name);
  } else if (!kind->has_parameter && syntax.parameter != nullptr) {
    context.Error(syntax.parameter->span, "`{}` takes no parameter", name);
  } else if (kind->has_weight && !syntax.weight) {
    context.Error(span, "`{}` needs a weight, as in `of string weight int`", name);
  } else if (!kind->has_weight && syntax.weight) {
    context.Error(syntax.weight->type->span, "`{}` takes no weight", name);
  } else {
    return true;
  }
  return false;
}

std::string_view FormatterOf(TokenKind clause) {
  if (clause == TokenKind::kFormat) return "format";
  return clause == TokenKind::kFile ? "$formatpath" : "$formatcommand";
}

// The clause as a function of the indices and the element. format() sees only the element by name,
// and the others only the indices.
const tree::Expr* ClauseAsFunction(CheckContext& context, const ast::Clause& clause, Type& table) {
  Type* type = context.types().New(Kind::kFunction);
  type->fields = table.fields;
  type->fields.push_back(table.element);
  type->element.type = StringType();
  tree::Function& function =
      context.output.tree.functions.emplace_back(tree::Function{.type = type, .span = clause.span});

  Detour detour(context);
  detour.OpenFrame(&function);
  detour.OpenScope();
  for (const Field& field : type->fields) {
    const bool is_element = &field == &type->fields.back();
    const bool is_visible = is_element == (clause.keyword == TokenKind::kFormat) &&
                            !context.scopes.back()->symbols.contains(field.name);
    const ast::Name name = {is_visible ? std::string_view(field.name) : "", clause.span};
    function.parameters.push_back(DeclareVariable(context, name, field.type).variable);
  }
  context.at.block = &function.body;
  const tree::Expr* text =
      CheckFormat(context, FormatterOf(clause.keyword), clause.arguments, clause.span);
  context.Append(clause.span, tree::Return{text});

  if (const auto* call = std::get_if<tree::IntrinsicCall>(&text->node)) {
    for (const tree::Expr* value : call->arguments) table.clause_arguments.push_back(value->type);
  } else {
    table.clause_arguments.push_back(text->type);
  }
  return context.build.Expr(clause.span, type, tree::FunctionLiteral{&function});
}

// Declares a hidden variable for the clause's function, and returns it.
const Symbol* CheckClause(CheckContext& context, const ast::Clause& clause, Type& table) {
  const size_t first_frame = context.frames.size();
  const tree::Expr* function = ClauseAsFunction(context, clause, table);
  const bool is_static = context.frames[first_frame].captured == nullptr;
  Symbol& holder = DeclareVariable(context, {"", clause.span}, function->type, is_static);
  holder.name = holder.variable->name = fmt::format("{}()", SpellingOf(clause.keyword));
  (is_static ? context.output.tree.statics : *context.at.block)
      .push_back(context.build.Stmt(clause.span, tree::Declare{holder.variable, function}));
  return &holder;
}

void CheckDestination(CheckContext& context, const ast::Clause& clause, const Type& table) {
  const std::string_view keyword = SpellingOf(clause.keyword);
  const Type* element = table.element.type;
  if (context.options.library.restricted && !context.IsPredeclaring()) {
    context.Error(clause.span, "--restrict forbids {}()", keyword);
  } else if (table.table_kind != "collection") {
    context.Error(clause.span, "only a `collection` can have {}()", keyword);
  } else if (!table.has_format && element->kind != Kind::kBytes && !IsError(element)) {
    context.Error(clause.span, "{}() writes bytes, so elements of type {} need a format()", keyword,
                  Spell(*element));
  }
}

void CheckClauses(CheckContext& context, std::span<const ast::Clause> clauses, Type& table,
                  TableCode& code) {
  const ast::Clause* destination = nullptr;
  const ast::Clause* format = nullptr;
  for (const ast::Clause& clause : clauses) {
    const ast::Clause*& slot = clause.keyword == TokenKind::kFormat ? format : destination;
    if (slot != nullptr) {
      context.Error(clause.span, "this table already has {}()", SpellingOf(slot->keyword));
    } else {
      slot = &clause;
      (table.table_clauses += ' ') += context.Text(clause.span);
    }
  }
  table.has_format = format != nullptr;
  if (destination != nullptr) {
    const bool is_file = destination->keyword == TokenKind::kFile;
    table.destination = is_file ? Destination::kFile : Destination::kProcess;
    CheckDestination(context, *destination, table);
    code.destination = CheckClause(context, *destination, table);
  }
  if (format != nullptr) code.format = CheckClause(context, *format, table);
}

Span TableSpan(const ast::Emit& emit) {
  return Join(emit.table.front().span, emit.table.back().span);
}

// Null if it is not a table.
const Symbol* FindTable(CheckContext& context, const ast::Emit& emit) {
  const Span span = TableSpan(emit);
  const tree::Expr* table = CheckPath(context, ResolveValue(context, emit.table), span);
  if (table->type->kind == Kind::kTable)
    return context.variable_symbols.at(tree::VariableOf(table));
  if (!IsError(table)) context.Error(span, "{}, not a table", Describe(context, table));
  return nullptr;
}

bool CheckEmitShape(CheckContext& context, const ast::Emit& emit, const Symbol& table) {
  const size_t indices = table.type->fields.size();
  if (emit.indices.size() != indices) {
    context.Error(TableSpan(emit), "`{}` takes {} {}, not {}", table.name, indices,
                  indices == 1 ? "index" : "indices", emit.indices.size());
  } else if (emit.weight == nullptr && table.type->weight.type != nullptr) {
    context.Error(TableSpan(emit), "emit to `{}` needs a weight", table.name);
  } else if (emit.weight != nullptr && table.type->weight.type == nullptr) {
    context.Error(emit.weight->span, "`{}` takes no weight", table.name);
  } else {
    return true;
  }
  context.diagnostics.Note(table.span, fmt::format("`{}` is declared here", table.name));
  return false;
}

}  // namespace

const Type* ResolveTable(CheckContext& context, const ast::TableType& syntax, Symbol* declared) {
  Type* table = NewType(context, Kind::kTable, declared);
  table->table_kind = syntax.kind.text;
  const bool fits_kind = CheckKind(context, syntax);
  TableCode& code = context.table_code[table];
  if (syntax.parameter != nullptr) {
    code.parameter = CheckParameter(context, *syntax.parameter, *table);
  }
  ResolveColumns(context, syntax, *table);
  if (!fits_kind) return ErrorType();
  const size_t earlier_errors = context.diagnostics.error_count();
  CheckAggregates(context, syntax, *table);
  CheckClauses(context, syntax.clauses, *table, code);
  if (context.diagnostics.error_count() == earlier_errors) CheckRanking(context, syntax, *table);
  NoteFlattenedColumns(context, syntax, *table);
  return table;
}

void CheckTableColumns(CheckContext& context) {
  for (const auto& [type, span] : context.flattened_columns) {
    if (const Status status = CheckFlattens(*type); !status.ok()) {
      context.Error(span, "a table cannot hold this: {}", status.message());
    }
  }
}

void DeclareTable(CheckContext& context, const Symbol& table) {
  // Output knows a table by its name alone.
  const auto [first, is_new] = context.table_names.emplace(table.name, table.span);
  if (!is_new && FindName(context, table.name) == &table) {
    context.Error(table.span, "another scope already has a table named `{}`", table.name);
    context.diagnostics.Note(first->second, "this is the other table");
  }
  tree::Program& program = context.output.tree;
  context.table_numbers[table.variable] = program.tables.size();
  program.statics.push_back(
      context.build.Stmt(table.span, tree::DeclareTable{program.tables.size()}));
  program.tables.push_back({.variable = table.variable,
                            .parameter = context.table_code[table.type].parameter,
                            .is_predeclared = context.IsPredeclaring()});
}

void CheckEmit(CheckContext& context, const ast::Emit& emit, Span span) {
  const Symbol* table = FindTable(context, emit);
  tree::Emit values = {.element = CheckExpr(context, *emit.element)};
  for (const ast::Expr* index : emit.indices) {
    const tree::Expr* mask = CheckPatternIndex(context, *index, table, values.indices.size());
    values.indices.push_back(mask != nullptr ? mask : CheckExpr(context, *index));
  }
  if (emit.weight != nullptr) values.weight = CheckExpr(context, *emit.weight);
  if (table == nullptr || !CheckEmitShape(context, emit, *table)) return;

  const auto require = [&](const tree::Expr*& value, const Field& column, std::string_view role) {
    value = Require(context, value, column.type, fmt::format("{} of `{}`", role, table->name));
  };
  for (size_t i = 0; i < values.indices.size(); ++i) {
    require(values.indices[i], table->type->fields[i], "this index");
  }
  require(values.element, table->type->element, "an element");
  if (values.weight != nullptr) require(values.weight, table->type->weight, "the weight");
  AppendEmit(context, *table, std::move(values), span);
}

void AppendEmit(CheckContext& context, const Symbol& table, tree::Emit values, Span span) {
  const TableCode& code = context.table_code[table.type];
  for (const Symbol* clause : {code.destination, code.format}) {
    if (clause == nullptr) continue;
    if (clause->frame != nullptr && clause->static_depth != context.at.static_depth) {
      context.Error(span,
                    "a static cannot emit to `{}`, whose {} uses a variable that is not static",
                    table.name, clause->name);
      return;
    }
    (clause == code.format ? values.format : values.destination) =
        UseSymbol(context, *clause, span);
  }
  values.table = context.build.Reference(span, table.variable);
  context.Append(span, std::move(values));
}

}  // namespace szl::check
