// Which column fills each part of a tuple.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "arrow/column.h"
#include "formats/field_names.h"
#include "types/type.h"

namespace szl {

// How one value is filled from one column.
struct CellPlan {
  // Calls `visit(part)` for each field of a tuple that is filled from a struct, at any depth.
  void ForEachField(const auto& visit) const {
    for (const CellPlan& part : parts) {
      if (is_struct) visit(part);
      part.ForEachField(visit);
    }
  }

  bool has_column() const { return child != ColumnMatch::kNone; }

  const Type* type = nullptr;  // The T, if it is `optional T`.
  bool is_optional = false;
  std::string name;  // For messages.
  bool is_read = true;
  bool is_struct = false;  // A tuple that is filled from a struct, and not from a map.
  // For a tuple, one for each field; for an array, its element; for a map, its key and value.
  std::vector<CellPlan> parts;
  size_t child = ColumnMatch::kNone;  // For a tuple's field: its place in the struct.
};

// `path` is the column's name in messages.
Result<CellPlan> PlanCell(const Type& declared, const Column& stored, const std::string& path = "");

// For each leaf of `schema`, whether any of these tuples is filled from it. Fails if one needs a
// column that is not there.
Result<std::vector<uint8_t>> NeededLeaves(const Column& schema,
                                          std::span<const Type* const> tuples);

}  // namespace szl
