// `sort` and `limit`. Each becomes a clause of a table: the one that the current pass walks if that
// gives the same result, and otherwise a new one.
#include <algorithm>

#include "query/bind/barrier.h"
#include "query/bind/expressions.h"
#include "query/bind/readings.h"
#include "query/bind/stages.h"

namespace szl::query {
namespace {

struct Key {
  std::string name;
  const Term* value;
};

// The names of the keys in the table that the pass walks. Nothing if the pass has changed its rows,
// or if a key is not one of its columns.
std::optional<std::vector<std::string>> ColumnsOfSource(const Context& context,
                                                        std::span<const Key> keys) {
  if (context.source == nullptr || !context.pass.steps.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const Key& key : keys) {
    const std::string* name = ColumnOf(*context.source, *key.value);
    if (name == nullptr) return std::nullopt;
    names.push_back(*name);
  }
  return names;
}

// Ends the pass with a table that keeps its rows, and returns the names of the keys in it.
std::vector<std::string> KeepRows(Context& context, std::string_view name,
                                  std::span<const Key> keys) {
  Barrier& barrier = NewBarrier(context, name, /*is_grouped=*/false);
  std::vector<std::string> names;
  for (const Key& key : keys) {
    Term* column = AddColumn(context, barrier, {key.name, key.value}, key.value->type);
    names.push_back(*ColumnOf(barrier, *column));
  }
  Cross(context, barrier);
  context.scope = &context.scopes.emplace_back(Scope{
      .outer = context.scope, .carrier = &barrier, .is_unchanged = context.scope->is_unchanged});
  return names;
}

// Checks the column's values where they are first emitted. A check in a later pass would need more
// tables, and a day whose sample called for it would not merge with a day whose sample did not.
void CheckOrderOfColumn(Context& context, Barrier& barrier, const std::string& name, Span span) {
  for (auto* columns : {&barrier.table->indices, &barrier.table->columns}) {
    const auto column = std::ranges::find(*columns, name, &TableColumn::name);
    if (column == columns->end() || column->value->kind() != Kind::kVerbatim) continue;
    for (Barrier& earlier : context.barriers) {
      if (const std::string* source = ColumnOf(earlier, *column->value);
          source != nullptr && &earlier != &barrier)
        return CheckOrderOfColumn(context, earlier, *source, span);
    }
    column->value = WithOrderChecked(context, column->value, span);
  }
}

}  // namespace

void BindStage(Context& context, const ast::SortStage& stage, Span /*span*/) {
  std::vector<Key> keys;
  std::vector<size_t> doubtful;
  for (const ast::SortKey& key : stage.keys) {
    const auto [value, needs_check] = ReadSortKey(context, BindColumn(context, *key.value));
    if (needs_check) doubtful.push_back(keys.size());
    if (value->is_invariant)
      context.Fail(key.value->span, "this is the same for every row; name a column to sort by");
    keys.push_back({NameLike(context, *key.value), value});
  }
  std::optional<std::vector<std::string>> names = ColumnsOfSource(context, keys);
  if (!names || context.source->table->limit) names = KeepRows(context, "sorted", keys);
  for (const size_t i : doubtful)
    CheckOrderOfColumn(context, *context.source, (*names)[i], stage.keys[i].value->span);

  // An earlier order is left to break ties.
  std::vector<SortColumn>& order = context.source->table->order;
  for (size_t i = keys.size(); i-- > 0;) {
    std::erase_if(order, [&](const SortColumn& column) { return column.name == (*names)[i]; });
    order.insert(order.begin(), {(*names)[i], stage.keys[i].is_descending});
  }
}

void BindStage(Context& context, const ast::LimitStage& stage, Span /*span*/) {
  const Operand count = Bind(context, *stage.count);
  if (KindOf(count) != Kind::kInt) context.Fail(count.span, "a limit is a whole number of rows");
  std::vector<Key> keys;
  for (const ast::Expr* key : stage.keys)
    keys.push_back({NameLike(context, *key), ReadKey(context, BindColumn(context, *key))});
  std::optional<std::vector<std::string>> names = ColumnsOfSource(context, keys);
  if (!names || context.source->table->limit || context.source->has_other_readers)
    names = KeepRows(context, "kept", keys);
  Table& table = *context.source->table;
  table.limit = static_cast<int64_t>(ConstantOf(count)->bits);
  for (const std::string& name : *names) {
    if (std::ranges::count(table.limit_groups, name) == 0) table.limit_groups.push_back(name);
  }
}

}  // namespace szl::query
