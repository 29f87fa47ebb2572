// Reads cells as scalars and numbers, for tuples, conditions and statistics alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "arrow/column.h"
#include "codec/time/zone.h"
#include "runtime/value.h"
#include "types/type.h"

namespace szl {

class ScalarReader {
 public:
  // `zone` is that of times which have none.
  explicit ScalarReader(TimeZone zone) : zone_(zone) {}

  // False if the cell, which is not null, does not fit the kind.
  bool Read(Kind kind, const ColumnCell& cell, Value& value);

  // Reads cell `i` into the word and extent of `values[i * stride]`, a null as absent. Clears
  // `fits[i]` if it does not fit.
  void ReadAll(Kind kind, const CellRange& cells, Value* values, size_t stride, bool* fits);

 private:
  std::optional<uint64_t> ReadWord(Kind kind, const ColumnCell& cell);
  inline std::optional<uint64_t> ReadTime(const Column& column, int64_t ticks);

  TimeZone zone_;
};

}  // namespace szl
