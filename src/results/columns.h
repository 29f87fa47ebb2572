// The columns of a table of any kind. A tuple is spread over a column for each field.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tables/public_names.h"

namespace szl {

struct Columns {
  explicit Columns(const SzlTabWriter& writer);

  std::span<const SzlColumn> of_key() const { return std::span(all).first(key_count); }

  // A tuple of them all.
  SzlType RowType() const;

  std::vector<SzlColumn> all;  // Those of the key, then those of the values. Their names differ.
  size_t key_count = 0;
  // How many come from the indices. They are the key, except in a `rows` table, which has none.
  size_t index_count = 0;
};

// The T of `optional T`, and any other type itself. Results that version 1.1 saved have
// `array of or_absent: T` for that, with at most one element.
const SzlType& PresentType(const SzlType& type);
inline bool MayBeAbsent(const SzlType& type) { return &PresentType(type) != &type; }

// Whether a table is only a list of rows, as `rows` and `group` are. Other kinds hold values for
// each key, and JSON shows them so.
inline bool IsFlat(const SzlTableType& type) { return type.kind == "rows" || type.kind == "group"; }

// The name of each index: as declared, or else `index`, or among several `index1`, `index2`, ...
std::vector<std::string> IndexNames(const SzlTableType& type);

// `name`, or if that is taken the first of `name_2`, `name_3`, ... that is not. Adds it to `taken`.
std::string ClaimName(const std::string& name, std::vector<std::string>& taken);

}  // namespace szl
