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
  std::span<const SzlColumn> of_values() const { return std::span(all).subspan(key_count); }

  // A tuple of them all.
  SzlType RowType() const;

  std::vector<SzlColumn> all;  // Those of the key, then those of the values. Their names differ.
  size_t key_count = 0;
  // How many come from the indices. They are the key, except in a `rows` table, which has none.
  size_t index_count = 0;
};

// The language has no null, so a value that may be absent is an `array of or_absent: T`, which is
// shown as its one element or as nothing. This is T for such a type, and otherwise the type itself.
const SzlType& PresentType(const SzlType& type);

// If the next value is such an array, with at most one element, takes it and gives that element,
// encoded. An absent one is empty.
std::optional<std::string_view> TakeOptional(const SzlType& type, SzlDecoder& in);

// The name of each index: as declared, or else `index`, or among several `index1`, `index2`, ...
std::vector<std::string> IndexNames(const SzlTableType& type);

// `name`, or if that is taken the first of `name_2`, `name_3`, ... that is not. Adds it to `taken`.
std::string ClaimName(const std::string& name, std::vector<std::string>& taken);

}  // namespace szl
