// The table that is printed.
#include <algorithm>
#include <set>

#include "query/bind/barrier.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "query/bind/stages.h"

namespace szl::query {
namespace {

// A loop or table whose values are never read still determines the number of rows, so give it
// something to iterate over or store.
void FillUnread(Context& context) {
  for (const auto& [loop, element] : context.loop_elements) {
    if (loop->readings.empty()) Read(context, element);
  }
  for (Table& table : context.plan.tables) {
    if (table.columns.empty()) table.columns = {{"kept", context.terms.Bool(true)}};
  }
}

// Records that name their own fields need no header in JSON, so each is printed as it comes.
bool PrintsOwnJson(const Context& context) {
  const Schema& schema = *context.options.schema;
  return context.options.may_print_json && schema.records_name_fields && !schema.is_blank &&
         schema.time_field.empty() && AreWholeRecords(*context.scope) &&
         std::ranges::none_of(schema.fields, &SchemaField::is_partition);
}

// The line to print for each record, or nothing if the answer is a table of columns.
std::optional<Operand> BindLineOfAnswer(Context& context) {
  const BindOptions& options = context.options;
  const bool is_json = PrintsOwnJson(context);
  const bool is_as_written =
      context.scope->is_unchanged && options.may_print_lines && options.schema->has_lines;
  if (!is_json && !is_as_written) return std::nullopt;
  Operand line = *FindColumn(context, *context.scope, kWholeLine);
  if (is_as_written) return line;
  context.plan.traits.reads_fields = true;
  line.span = Join(context.tokens.front().span, context.tokens.back().span);
  Term* json = context.terms.Call(
      Kind::kString, "recordjson",
      {Read(context, line, Kind::kBytes), context.terms.String(options.schema->converter->name)});
  return Operand{.term = At(line.span, json, "--ignore_undefs passes over such records")};
}

void NoteLimits(Context& context) {
  PlanTraits& traits = context.plan.traits;
  const std::deque<Table>& tables = context.plan.tables;
  traits.has_limit =
      std::ranges::any_of(tables, [](const Table& table) { return table.limit.has_value(); });
  if (tables.size() == 1 && tables[0].order.empty() && tables[0].limit_groups.empty() &&
      context.pass.steps.empty())
    traits.first_rows = tables[0].limit;
}

// Leading keys become the table's indices, which tells outputs what to use as a chart's axis.
Table AnswerOf(Context& context) {
  const std::optional<Operand> line = BindLineOfAnswer(context);
  context.plan.traits.prints_lines = line.has_value();
  std::vector<NamedOperand> columns =
      line ? std::vector<NamedOperand>{{"line", *line}} : AllColumns(context, *context.scope);
  if (context.options.survey == FieldSurvey::kNow) {
    std::erase_if(columns,
                  [](const NamedOperand& each) { return !each.name.starts_with(kSurveyedText); });
  }
  if (columns.empty())
    columns = {{"line", *FindColumn(context, ScopeOfRecords(context), kWholeLine)}};

  Table answer = {.name = std::string(kAnswerTable)};
  std::set<std::string> names;
  for (const NamedOperand& column : columns) {
    TableColumn made = {.value = Read(context, column.value)};
    made.name = FreeName(IdentifierLike(column.name),
                         [&](const std::string& name) { return names.contains(name); });
    names.insert(made.name);
    if (made.name != column.name) made.heading = column.name;
    const bool is_index = column.is_key && answer.columns.empty() && &column != &columns.back();
    (is_index ? answer.indices : answer.columns).push_back(std::move(made));
  }
  return answer;
}

// If the last pass would only copy the table that it walks, makes that table the answer.
bool AdoptSource(Context& context, const Table& answer) {
  const Barrier* source = context.source;
  if (source == nullptr || source->has_other_readers || !context.pass.steps.empty()) return false;
  Table adopted = *source->table;
  std::map<std::string, TableColumn> unused;
  for (const auto* list : {&adopted.indices, &adopted.columns}) {
    for (const TableColumn& column : *list) unused[column.name] = column;
  }

  std::map<std::string, std::string> new_names;
  adopted.indices = answer.indices;
  adopted.columns = answer.columns;
  for (auto* list : {&adopted.indices, &adopted.columns}) {
    for (TableColumn& column : *list) {
      const std::string* name = ColumnOf(*source, *column.value);
      const auto own = name == nullptr ? decltype(unused)::node_type() : unused.extract(*name);
      if (own.empty()) return false;
      new_names[*name] = column.name;
      column.value = own.mapped().value;
      column.aggregate = own.mapped().aggregate;
    }
  }
  const bool keeps_keys = std::ranges::equal(adopted.indices, source->table->indices, {},
                                             &TableColumn::value, &TableColumn::value);
  if (!unused.empty() || (adopted.is_grouped && !keeps_keys)) return false;

  adopted.name = answer.name;
  for (SortColumn& column : adopted.order) column.name = new_names[column.name];
  for (std::string& name : adopted.limit_groups) name = new_names[name];
  *source->table = std::move(adopted);
  return true;
}

}  // namespace

void BindAnswer(Context& context) {
  NoteLimits(context);
  Table answer = AnswerOf(context);
  FillUnread(context);
  if (AdoptSource(context, answer)) return;
  context.pass.sink = &context.plan.tables.emplace_back(std::move(answer));
  context.plan.passes.push_back(context.pass);
}

}  // namespace szl::query
