// The table that is printed.
#include <algorithm>
#include <set>

#include "query/bind/barrier.h"
#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "query/bind/stages.h"

namespace szl::query {
namespace {

// A loop or a table that nothing has read from still decides how many rows there are.
void FillUnread(Context& context) {
  for (const auto& [loop, element] : context.loop_elements) {
    if (loop->readings.empty()) Read(context, element);
  }
  for (Table& table : context.plan.tables) {
    if (table.columns.empty()) table.columns = {{"kept", context.terms.Bool(true)}};
  }
}

// Leading keys become indices, by which outputs know what to chart against.
Table AnswerOf(Context& context) {
  const Scope& scope = *context.scope;
  context.plan.traits.prints_lines =
      scope.is_unchanged && context.options.may_print_lines && context.options.schema->has_lines;
  std::vector<NamedOperand> columns =
      context.plan.traits.prints_lines
          ? std::vector<NamedOperand>{{"line", *FindColumn(context, scope, kWholeLine)}}
          : AllColumns(context, scope);
  if (columns.empty()) columns = {{"line", *FindColumn(context, ScopeOfRecords(context), "line")}};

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
  Table answer = AnswerOf(context);
  FillUnread(context);
  if (AdoptSource(context, answer)) return;
  context.pass.sink = &context.plan.tables.emplace_back(std::move(answer));
  context.plan.passes.push_back(context.pass);
}

}  // namespace szl::query
