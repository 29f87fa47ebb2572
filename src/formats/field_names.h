// Finds the fields of a tuple among the names of a record's columns.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "codec/name_matcher.h"
#include "types/type.h"

namespace szl {

std::vector<std::string> CsvColumnNames(std::string_view header, char delimiter);

// "`name`", or "field 3" for one that has no name.
std::string NameOfField(const Type& tuple, size_t field);

// Quoted and cut short, for a message.
std::string ListColumns(std::span<const std::string> names);

// Replaces or trims punctuation: "id.orig_h" gives `id_orig_h`, and "@timestamp" gives `timestamp`.
std::string AsIdentifier(std::string_view name);

// A name that a program can give a field, and that MatchColumns finds the column by: `_2024_sales`
// for "2024 sales", and `price_u20ac` for "price €". Empty if there is none.
std::string FieldNameFor(std::string_view column);

// Words, and cells that have no header, are named by position: `field0`, `field1` and so on.
// `field` is the array of them all.
inline constexpr std::string_view kAllPositions = "field";
std::string PositionalName(size_t column);
std::optional<size_t> PositionNamed(std::string_view name);

// For cells with no header, which have these `names`: the place of each field. Fields take the
// cells in order, except for an optional one that has the name of a place.
std::vector<size_t> PlacesOfFields(const Type& tuple, std::span<const std::string> names);

// Gives every column of a header a name of its own. Two called `a` become `a_1` and `a_2`, and one
// with no name goes by its place, unless no later column has a name either.
std::vector<std::string> DistinctColumnNames(std::vector<std::string> names);

struct ColumnMatch {
  static constexpr size_t kNone = SIZE_MAX;
  bool is_ambiguous = false;  // Some field has several columns.
  Status status;     // Names the fields that lack a column that they need, or have several.
  size_t found = 0;  // The fields that have at least one.
  std::vector<size_t> columns;  // For each field, or kNone.
};

// By the rule of codec/name_matcher.h. A field with no name goes by its position, and an optional
// one needs no column.
ColumnMatch MatchColumns(const Type& tuple, std::span<const std::string> names);

}  // namespace szl
