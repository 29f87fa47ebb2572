// Declaring tables and emitting to them. See runtime/sink.h for the leaves of an emit.

#include <algorithm>

#include "lower/function_lowerer.h"
#include "lower/table_reads.h"
#include "tables/presence.h"

namespace szl::lower {
namespace {

// Takes tuple composites apart, so that they are never built.
void AppendParts(const tree::Expr* expr, tree::Exprs& parts) {
  if (expr == nullptr) return;
  const auto* composite = std::get_if<tree::Composite>(&expr->node);
  if (composite == nullptr || expr->type->kind != Kind::kTuple) return parts.push_back(expr);
  for (const tree::Expr* item : composite->items) AppendParts(item, parts);
}

// False if some leaf of the type is not one that an EmitBatch can hold.
bool AppendLeafKinds(const Type& type, std::vector<LeafKind>& kinds) {
  if (type.kind == Kind::kTuple) {
    return std::ranges::all_of(
        type.fields, [&](const Field& field) { return AppendLeafKinds(*field.type, kinds); });
  }
  if (type.plain().is_text()) {
    kinds.push_back(type.is_optional() ? LeafKind::kOptionalText : LeafKind::kText);
  } else {
    kinds.push_back(type.is_scalar() ? LeafKind::kScalar : LeafKind::kTwoWords);
  }
  return type.plain().is_simple();
}

// Empty if the emit cannot be part of an EmitBatch.
std::vector<LeafKind> LeafKindsOf(const tree::Emit& node) {
  tree::Exprs parts = node.indices;
  parts.push_back(node.element);
  if (node.weight != nullptr) parts.push_back(node.weight);
  std::vector<LeafKind> kinds;
  for (const tree::Expr* part : parts) {
    if (!AppendLeafKinds(*part->type, kinds)) return {};
  }
  return kinds;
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
    if (node.destination != nullptr || node.format != nullptr) {
      CallInto(Reg::kNone, EmitToTable({}), LowerLeavesWithClauses(node));
    } else if (EmitsWholeElement(*node.table->type)) {
      CallInto(Reg::kNone, EmitToTable({}), LowerLeaves(node));
    } else {
      CallInto(Reg::kNone, EmitToTable(LeafKindsOf(node)), LowerLeaves(node));
    }
  });
}

FunctionLowerer::Operand FunctionLowerer::Lower(const Expr& expr, const tree::ReadTable& node) {
  const Regs values = LowerAll(node.arguments);
  Regs leaves;
  for (size_t i = 0; i < values.size(); ++i) {
    AppendLeaves(values[i], *node.arguments[i]->type, leaves);
  }
  const tree::Variable& table = *state_.program.tables[node.table].variable;
  return Call(*expr.type, BindTableRead(node, table, *expr.type), leaves);
}

// The table, and then the leaves. NewPresenceSink takes one more: the whole element.
FunctionLowerer::Regs FunctionLowerer::LowerLeaves(const tree::Emit& node) {
  tree::Exprs parts = {node.table};
  for (const Expr* index : node.indices) AppendParts(index, parts);
  const bool passes_whole = EmitsWholeElement(*node.table->type);
  passes_whole ? parts.push_back(node.element) : AppendParts(node.element, parts);
  AppendParts(node.weight, parts);

  const Regs values = LowerAll(parts);
  Regs leaves;
  for (size_t i = 0; i < parts.size(); ++i) AppendLeaves(values[i], *parts[i]->type, leaves);
  if (passes_whole) leaves.push_back(values.back());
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
