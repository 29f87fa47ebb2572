// Declaring tables and emitting to them. See runtime/sink.h for the leaves of an emit.

#include "lower/function_lowerer.h"

namespace szl::lower {
namespace {

// Takes tuple composites apart, so that they are never built.
void AppendParts(const tree::Expr* expr, tree::Exprs& parts) {
  if (expr == nullptr) return;
  const auto* composite = std::get_if<tree::Composite>(&expr->node);
  if (composite == nullptr || expr->type->kind != Kind::kTuple) return parts.push_back(expr);
  for (const tree::Expr* item : composite->items) AppendParts(item, parts);
}

}  // namespace

void FunctionLowerer::Lower(const Stmt& stmt, const tree::DeclareTable& node) {
  LowerSimple(stmt, nullptr, [&] {
    const Expr* parameter = state_.program.tables[node.table].parameter;
    const Regs arguments = parameter == nullptr ? Regs{} : Regs{Lower(*parameter).reg};
    CallInto(Reg::kNone, OpenTable(node.table, parameter != nullptr), arguments);
  });
}

void FunctionLowerer::Lower(const Stmt& stmt, const tree::Emit& node) {
  LowerSimple(stmt, nullptr, [&] {
    const bool has_clauses = node.destination != nullptr || node.format != nullptr;
    CallInto(Reg::kNone, EmitToTable(),
             has_clauses ? LowerLeavesWithClauses(node) : LowerLeaves(node));
  });
}

// The table, and then the leaves.
FunctionLowerer::Regs FunctionLowerer::LowerLeaves(const tree::Emit& node) {
  tree::Exprs parts = {node.table};
  for (const Expr* index : node.indices) AppendParts(index, parts);
  AppendParts(node.element, parts);
  AppendParts(node.weight, parts);

  const Regs values = LowerAll(parts);
  Regs leaves;
  for (size_t i = 0; i < parts.size(); ++i) AppendLeaves(values[i], *parts[i]->type, leaves);
  return leaves;
}

FunctionLowerer::Regs FunctionLowerer::LowerLeavesWithClauses(const tree::Emit& node) {
  tree::Exprs parts = {node.table};
  parts.insert(parts.end(), node.indices.begin(), node.indices.end());
  const size_t element = parts.size();
  parts.push_back(node.element);
  if (node.weight != nullptr) parts.push_back(node.weight);

  const Regs values = LowerAll(parts, /*pin_counted=*/true);
  const Regs clause_arguments(&values[1], &values[element] + 1);
  Regs leaves = {values[0]};
  if (node.destination != nullptr)
    leaves.push_back(Invoke(*node.destination, clause_arguments).reg);
  for (size_t i = 1; i < parts.size(); ++i) {
    if (i == element && node.format != nullptr) {
      leaves.push_back(Invoke(*node.format, clause_arguments).reg);
    } else {
      AppendLeaves(values[i], *parts[i]->type, leaves);
    }
  }
  return leaves;
}

void FunctionLowerer::AppendLeaves(Reg value, const Type& type, Regs& leaves) {
  if (type.kind != Kind::kTuple) return leaves.push_back(value);
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Type& field = *type.fields[i].type;
    AppendLeaves(Load({value, true, i * sizeof(Value)}, field), field, leaves);
  }
}

}  // namespace szl::lower
