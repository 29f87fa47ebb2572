// A `verbatim` or `number` column has no one type in formats such as JSON and Parquet. Its values
// decide: it is shown as the narrowest type that holds them all and keeps different values apart.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/status.h"
#include "results/cells.h"
#include "results/rows.h"

namespace szl {

// What a format cannot write as it is.
enum class Survey : uint8_t {
  kVerbatim,  // Each becomes a bool, int, uint, float or string.
  // For Arrow. A verbatim may also become bytes, if some value is not UTF-8. A number becomes an
  // int, uint or float if that holds them all. Otherwise whole numbers stay so, and others become
  // strings.
  kVerbatimAndNumbers,
};

// Columns::RowType, with the kinds that its parts are shown as. This takes up to two passes over
// the rows, and none if no type depends on them.
Result<SzlType> ShownRowType(const Rows& rows, Survey survey);

bool HoldsVerbatim(const SzlType& type);

// What a verbatim would be shown as if it were alone in its column.
SzlType::Kind ShownKind(std::string_view verbatim);

// Makes a present cell of the kind `declared` one of the kind `shown`.
Value ShownCell(SzlType::Kind declared, SzlType::Kind shown, const Value& cell);

}  // namespace szl
