// rows: a row for each emit, in input order. The indices are only a row's first columns, so the
// table is stored as a collection with one empty key, whose elements are whole rows.
#pragma once

#include <span>
#include <vector>

#include "tables/public_names.h"

namespace szl {

inline bool IsRowsTable(const SzlTableType& type) { return type.kind == "rows"; }

// The indices that make up the key under which a table of any kind stores its states.
inline std::span<const SzlField> KeyFields(const SzlTableType& type) {
  return IsRowsTable(type) ? std::span<const SzlField>() : type.indices;
}

// The indices of a `rows` table, and then its element.
std::vector<SzlField> RowFields(const SzlTableType& type);

}  // namespace szl
