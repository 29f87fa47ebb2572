#include "formats/columnar/cell_plan.h"

#include <algorithm>

#include "types/spelling.h"

namespace szl {
namespace {

// Marks the leaves that the plan reads. `leaves` has an entry for each leaf of `column`.
void MarkLeaves(const CellPlan& plan, const Column& column, std::span<uint8_t> leaves) {
  if (column.kind == Column::Kind::kList && plan.type->kind == Kind::kArray)
    return MarkLeaves(plan.parts[0], column.children[0], leaves);
  if (column.kind != Column::Kind::kStruct || plan.type->kind != Kind::kTuple) {
    std::ranges::fill(leaves, 1);
    return;
  }
  size_t first = 0;
  for (size_t child = 0; child < column.children.size(); ++child) {
    const std::span<uint8_t> own = leaves.subspan(first, column.children[child].CountLeaves());
    first += own.size();
    for (const CellPlan& part : plan.parts) {
      if (part.child != child) continue;
      MarkLeaves(part, column.children[child], own);
      // Only a leaf can tell whether the struct above it is null.
      if (!own.empty() && std::ranges::count(own, 1) == 0) own[0] = 1;
    }
  }
}

}  // namespace

Result<CellPlan> PlanCell(const Type& declared, const Column& stored, const std::string& path) {
  const Type& type = declared.plain();
  const Column& column = stored.decoded();
  CellPlan plan = {
      .type = &type, .is_optional = declared.is_optional(), .name = fmt::format("`{}`", path)};
  if (column.kind == Column::Kind::kUnknown)
    return Error("the column {} has Arrow's type `{}`, which szl does not read", plan.name,
                 column.format);
  if (type.is_simple() || column.kind == Column::Kind::kNull) return plan;
  const auto add_part = [&](const Type& part, const Column& from,
                            const std::string& name) -> Status {
    SZL_ASSIGN_OR_RETURN(plan.parts.emplace_back(), PlanCell(part, from, name));
    return {};
  };
  const bool has_items = column.kind == Column::Kind::kList || column.kind == Column::Kind::kMap;
  if (type.kind == Kind::kArray && has_items) {
    SZL_RETURN_IF_ERROR(add_part(*type.element.type, column.children[0], path));
  } else if (type.kind == Kind::kMap && column.kind == Column::Kind::kMap) {
    SZL_RETURN_IF_ERROR(add_part(*type.key.type, column.children[0].children[0], path));
    SZL_RETURN_IF_ERROR(add_part(*type.element.type, column.children[0].children[1], path));
  } else if (type.kind == Kind::kTuple && column.kind == Column::Kind::kMap && plan.is_optional &&
             std::ranges::all_of(type.fields, &Type::is_optional, &Field::type)) {
    // Its fields are keys, as they would be in the row's JSON.
    for (const Field& field : type.fields) {
      SZL_RETURN_IF_ERROR(
          add_part(*field.type, column.children[0].children[1], path + '.' + SourceName(field)));
    }
  } else if (type.kind == Kind::kTuple && column.kind == Column::Kind::kStruct) {
    plan.is_struct = true;
    const ColumnMatch match = MatchColumns(type, column.ChildNames());
    if (match.is_ambiguous || !type.is_proto) SZL_RETURN_IF_ERROR(match.status);
    for (size_t i = 0; i < type.fields.size(); ++i) {
      const Field& field = type.fields[i];
      const size_t child = match.columns[i];
      const std::string name = (path.empty() ? "" : path + '.') + SourceName(field);
      SZL_RETURN_IF_ERROR(add_part(*field.type,
                                   child == ColumnMatch::kNone ? Column{.kind = Column::Kind::kNull}
                                                               : column.children[child],
                                   name));
      plan.parts.back().child = child;
    }
  } else {
    return Error("the column {} cannot fill a value of the type {}; `szl describe` shows its own",
                 plan.name, Spell(type));
  }
  return plan;
}

Result<std::vector<uint8_t>> NeededLeaves(const Column& schema,
                                          std::span<const Type* const> tuples) {
  std::vector<uint8_t> leaves(schema.CountLeaves());
  for (const Type* tuple : tuples) {
    SZL_ASSIGN_OR_RETURN(const CellPlan plan, PlanCell(*tuple, schema));
    MarkLeaves(plan, schema, leaves);
  }
  return leaves;
}

}  // namespace szl
