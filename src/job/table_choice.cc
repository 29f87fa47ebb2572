#include "job/table_choice.h"

#include <algorithm>

#include "base/suggest.h"
#include "check/front_end.h"
#include "tables/describe.h"

namespace szl {
namespace {

Status CheckName(std::span<const TableDeclaration> tables, const std::string& name) {
  if (name == "*" || std::ranges::count(tables, name, &TableDeclaration::name) != 0) return {};
  std::vector<std::string_view> names;
  std::string own;
  for (const TableDeclaration& table : tables) {
    names.push_back(table.name);
    if (!table.is_predeclared) own += (own.empty() ? "" : ", ") + table.name;
  }
  if (const auto nearest = NearestName(name, names)) {
    return Error("--table_output: there is no table `{}`; did you mean `{}`?", name, *nearest);
  }
  return Error("--table_output: there is no table `{}`; the program has {}", name,
               own.empty() ? "none" : own);
}

}  // namespace

Result<std::vector<TableUse>> ChooseTables(const Program& program,
                                           std::span<const std::string> names, bool star_is_all) {
  const std::span<const TableDeclaration> tables = program.tables();
  for (const std::string& name : names) SZL_RETURN_IF_ERROR(CheckName(tables, name));

  const auto is_named = [&](std::string_view name) { return std::ranges::count(names, name) != 0; };
  std::vector<TableUse> uses;
  for (const TableDeclaration& table : tables) {
    const bool is_chosen =
        is_named(table.name) || (is_named("*") && (star_is_all || !table.is_predeclared));
    const bool has_results = table.type->destination == Destination::kAggregator;
    uses.push_back(is_chosen && has_results ? TableUse::kAggregate : TableUse::kDiscard);
    if (names.empty()) uses.back() = TableUse::kEcho;
  }
  for (const tree::FinallyBlock& block : program.checked().tree.finally_blocks) {
    for (const size_t table : block.reads)
      uses[table] = is_named(tables[table].name) ? TableUse::kAggregate : TableUse::kHidden;
  }
  return uses;
}

// A table whose parameter a static computes is checked when the job starts.
std::optional<JobFailure> CheckTableTypes(const Program& program, std::span<const TableUse> uses) {
  for (size_t i = 0; i < uses.size(); ++i) {
    const TableDeclaration& table = program.tables()[i];
    if (uses[i] == TableUse::kEcho || table.type->destination != Destination::kAggregator) continue;
    const tree::Table& declared = program.checked().tree.tables[i];
    const auto* literal = declared.parameter == nullptr
                              ? nullptr
                              : std::get_if<tree::Literal>(&declared.parameter->node);
    if (declared.parameter != nullptr && literal == nullptr) continue;
    const auto type = DescribeTable(*table.type, literal == nullptr
                                                     ? std::nullopt
                                                     : std::optional<int64_t>(literal->value.bits));
    const Status status =
        type.ok() ? SzlTabWriter::CreateSzlTabWriter(*type).status() : type.status();
    if (status.ok()) continue;
    return FailureAt(
        program.checked().sources,
        {declared.variable->span, fmt::format("table `{}`: {}", table.name, status.message())},
        JobFailure::Code::kCompile);
  }
  return std::nullopt;
}

std::vector<ResultTable> ShownTables(std::span<const TableDeclaration> tables,
                                     std::span<const TableUse> uses) {
  std::vector<ResultTable> shown;
  for (size_t i = 0; i < tables.size(); ++i) {
    if (uses[i] != TableUse::kAggregate) continue;
    // A type that its kind refuses is left for the job to report, and a `text` table is only
    // echoed.
    const Result<SzlTableType> type =
        DescribeStoredTable(*tables[i].type, tables[i].parameter.value_or(1));
    auto writer = type.ok() ? SzlTabWriter::CreateSzlTabWriter(*type) : type.status();
    if (writer.ok() && (*writer)->WritesToMill())
      shown.push_back({tables[i].name, *std::move(writer)});
  }
  return shown;
}

}  // namespace szl
