#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "results/columns.h"
#include "tables/presence.h"

namespace szl {

// A table as its reader wants to see the unset fields of proto tuples: see tables/presence.h.
class RowView {
 public:
  RowView(const std::shared_ptr<const SzlTabWriter>& stored, UnsetFields unset);

  // One for the type that is seen.
  const SzlTabWriter& writer() const { return *writer_; }
  const Columns& columns() const { return columns_; }

  // A tuple of a row's values, as they are stored.
  const SzlType& stored_row() const { return stored_row_; }

  // If not, rows are seen as they are stored.
  bool converts() const { return converts_; }
  void Convert(SzlDecoder& row, std::string& out) const {
    ConvertPresence(stored_row_, seen_row_, row, out);
  }

 private:
  std::shared_ptr<const SzlTabWriter> writer_;
  Columns columns_;
  SzlType stored_row_;
  SzlType seen_row_;
  bool converts_;
};

// A tuple of the writer's columns.
SzlType ValuesType(const SzlTabWriter& writer);

}  // namespace szl
