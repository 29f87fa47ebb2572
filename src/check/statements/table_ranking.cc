// A table's `sort(...)` and `limit(...)` clauses.
#include "check/constructs.h"
#include "results/ranking.h"
#include "tables/describe.h"

namespace szl::check {
namespace {

// Nothing if the table's kind cannot take its types.
std::optional<Columns> ColumnsOf(CheckContext& context, const Type& table, Span clause) {
  const auto find = [&]() -> Result<Columns> {
    if (table.destination != Destination::kAggregator)
      return Error("its emits are written at once");
    // No kind's columns depend on its parameter.
    SZL_ASSIGN_OR_RETURN(const SzlTableType described, DescribeTable(table, 1));
    SZL_ASSIGN_OR_RETURN(const auto writer, SzlTabWriter::CreateSzlTabWriter(described));
    if (!writer->WritesToMill()) return Error("its emits are written at once");
    return Columns(*writer);
  };
  Result<Columns> columns = find();
  if (columns.ok()) return *std::move(columns);
  context.Error(clause, "this table cannot be sorted or limited: {}", columns.status().message());
  return std::nullopt;
}

void AddLeaves(const Field& field, std::vector<const Field*>& leaves) {
  if (field.type->kind != Kind::kTuple) return leaves.push_back(&field);
  for (const Field& part : field.type->fields) AddLeaves(part, leaves);
}

// In a `rows` table, the column of `agent: string from "User Agent"` is named "User Agent".
std::string ColumnOfField(std::string_view name, const Type& table, const Columns& columns) {
  if (table.table_kind != "rows" || table.has_format) return std::string(name);
  std::vector<const Field*> leaves;
  AddLeaves(table.element, leaves);
  const auto leaf = std::ranges::find(leaves, name, &Field::name);
  if (leaf == leaves.end() || (*leaf)->source.empty()) return std::string(name);
  return columns.all[columns.index_count + (leaf - leaves.begin())].name;
}

std::vector<std::string> CheckColumnNames(CheckContext& context, const ast::RankingClause& clause,
                                          const Type& table, const Columns& columns) {
  std::vector<std::string> names;
  for (const auto& [name, is_descending] : clause.columns) {
    const std::string column = ColumnOfField(name.text, table, columns);
    const bool needs_sign = column.starts_with('-') || column.starts_with('+');
    names.push_back((is_descending ? "-" : needs_sign ? "+" : "") + column);
    if (const Status status = CheckSortColumns({&names.back(), 1}, {&columns, 1}); !status.ok())
      context.Error(name.span, "{}", status.message());
  }
  return names;
}

std::optional<uint64_t> CheckLimit(CheckContext& context, const ast::Expr& syntax) {
  Detour detour(context);
  detour.EnterStaticInitializer();
  const tree::Expr* count = Require(context, CheckExpr(context, syntax), IntType(), "a limit");
  const Constant* constant = ConstantOf(count);
  if (constant != nullptr && static_cast<int64_t>(constant->bits) >= 0) return constant->bits;
  if (!IsError(count)) context.Error(syntax.span, "a limit must be a constant, and not negative");
  return std::nullopt;
}

}  // namespace

void CheckRanking(CheckContext& context, const ast::TableType& syntax, Type& table) {
  if (!syntax.sort && !syntax.limit) return;
  const Span first = (syntax.sort ? syntax.sort : syntax.limit)->span;
  const std::optional<Columns> columns = ColumnsOf(context, table, first);
  if (!columns) return;
  if (syntax.sort) {
    table.ranking.sort = CheckColumnNames(context, *syntax.sort, table, *columns);
    (table.table_clauses += ' ') += context.Text(syntax.sort->span);
  }
  if (syntax.limit) {
    table.ranking.limit = CheckLimit(context, *syntax.limit->count);
    table.ranking.limit_by = CheckColumnNames(context, *syntax.limit, table, *columns);
    (table.table_clauses += ' ') += context.Text(syntax.limit->span);
  }
}

}  // namespace szl::check
