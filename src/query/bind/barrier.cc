#include "query/bind/barrier.h"

#include <algorithm>

#include "query/bind/fields.h"
#include "query/bind/readings.h"
#include "query/program_text.h"

namespace szl::query {
namespace {

std::string FreeColumnName(const Table& table, std::string_view wanted) {
  return FreeName(IdentifierLike(wanted), [&](const std::string& name) {
    return std::ranges::count(table.indices, name, &TableColumn::name) != 0 ||
           std::ranges::count(table.columns, name, &TableColumn::name) != 0;
  });
}

const Term* CarryTerm(Context& context, Barrier& barrier, const Term* value,
                      std::string_view name) {
  Term* carried = AddColumn(context, barrier, {std::string(name), value}, value->type);
  carried->appearance = value->appearance;
  return carried;
}

}  // namespace

Barrier& NewBarrier(Context& context, std::string_view name, bool is_grouped) {
  TermPool& terms = context.terms;
  Plan& plan = context.plan;
  Table& table = plan.tables.emplace_back(Table{is_grouped, plan.ClaimName(name)});
  table.loop_variables = {&terms.NewVariable(plan.ClaimName(is_grouped ? "group" : "row"))};
  Type* row_type = terms.NewTuple();
  return context.barriers.emplace_back(
      Barrier{&table, row_type, terms.Refer(*table.loop_variables[0], row_type)});
}

const Term* AddIndex(Context& context, Barrier& barrier, std::string_view name, const Term* value) {
  Table& table = *barrier.table;
  const std::string own_name = FreeColumnName(table, name);
  table.indices.push_back({own_name, value});
  const Variable& variable = context.terms.NewVariable(context.plan.ClaimName(own_name));
  table.loop_variables.insert(table.loop_variables.end() - 1, &variable);
  Term* index = context.terms.Refer(variable, value->type);
  index->appearance = value->appearance;
  barrier.names[TextOf(*index)] = own_name;
  return index;
}

Term* AddColumn(Context& context, Barrier& barrier, TableColumn column, const Type* result) {
  Term*& read = barrier.by_content[column.aggregate + ' ' + TextOf(*column.value)];
  if (read != nullptr) return read;
  column.name = FreeColumnName(*barrier.table, column.name);
  read = context.terms.Member(barrier.row,
                              barrier.row_type->fields.emplace_back(Field{column.name, result}));
  barrier.names[TextOf(*read)] = column.name;
  barrier.table->columns.push_back(std::move(column));
  return read;
}

Operand Carry(Context& context, Barrier& barrier, const Operand& value, std::string_view name) {
  if (value.field == nullptr)
    return {value.span, CarryTerm(context, barrier, Read(context, value), name)};
  OpenField carried = *value.field;
  carried.carrier = &barrier;
  carried.uncarried = value.field;
  if (const auto& both = value.field->alternatives) {
    const Operand first = Carry(context, barrier, both->first, name);
    carried.alternatives = std::make_shared<std::pair<Operand, Operand>>(
        first, Carry(context, barrier, both->second, name));
  }
  carried.read = [&context, &barrier, field = value.field,
                  name = std::string(name)](const Type* type) {
    return CarryTerm(context, barrier, field->read(type), name);
  };
  return {.span = value.span, .field = &context.fields.emplace_back(std::move(carried))};
}

const Term* KeysInOrder(Context& context, const OpenField& map) {
  TermPool& terms = context.terms;
  if (map.carrier != nullptr)
    return CarryTerm(context, *map.carrier, KeysInOrder(context, *map.uncarried), "order");
  return terms.Call(terms.ArrayOf(BasicType(DeclaredKeyKind(map))), "keys",
                    {ReadMap(context, map, terms.OptionalOf(DeclaredElementKind(map)))});
}

void Cross(Context& context, Barrier& barrier) {
  context.pass.sink = barrier.table;
  context.plan.passes.push_back(std::exchange(context.pass, {.source = barrier.table}));
  context.source = &barrier;
}

const std::string* ColumnOf(const Barrier& barrier, const Term& term) {
  const auto found = barrier.names.find(TextOf(term));
  return found == barrier.names.end() ? nullptr : &found->second;
}

}  // namespace szl::query
