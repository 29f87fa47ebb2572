// Finds the fields of a tuple among the names of a record's columns.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "types/type.h"

namespace szl {

std::vector<std::string> CsvColumnNames(std::string_view header, char delimiter);

// "`name`", or "field 3" for one that has no name.
std::string NameOfField(const Type& tuple, size_t field);

// Quoted and cut short, for a message.
std::string ListColumns(std::span<const std::string> names);

// A name as a field could have it, as in `id_orig_h` for "id.orig_h" and `timestamp` for
// "@timestamp".
std::string AsIdentifier(std::string_view name);

// A name that a program can give a field, and that MatchColumns finds the column by: `_2024_sales`
// for "2024 sales", and `price_u20ac` for "price €". Empty if there is none.
std::string FieldNameFor(std::string_view column);

struct ColumnMatch {
  static constexpr size_t kNone = SIZE_MAX;
  bool is_ambiguous = false;  // Some field has several columns.
  Status status;     // Names the fields that have no column, or several, and lists the columns.
  size_t found = 0;  // The fields that have at least one.
  std::vector<size_t> columns;  // For each field, or kNone.
};

// Names match whatever their case, spaces and underscores; failing that, whatever their other
// punctuation, which no field's name could have. A field with no name goes by its position.
ColumnMatch MatchColumns(const Type& tuple, std::span<const std::string> names);

}  // namespace szl
