// A table of any kind, seen as a grid. Tuples are spread over a column for each field.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tables/public_names.h"

namespace szl {

struct Columns {
  explicit Columns(const SzlTabWriter& writer);

  std::vector<SzlColumn> all;  // Those of the key, then those of a row. Their names differ.
  size_t key_count = 0;
};

// The name of each index: as declared, or else `index`, or among several `index1`, `index2`, ...
std::vector<std::string> IndexNames(const SzlTableType& type);

// `name`, or if that is taken the first of `name_2`, `name_3`, ... that is not. Adds it to `taken`.
std::string ClaimName(const std::string& name, std::vector<std::string>& taken);

}  // namespace szl
