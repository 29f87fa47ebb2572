#include "results/row_view.h"

#include "base/assert.h"

namespace szl {
namespace {

std::shared_ptr<const SzlTabWriter> WriterSeenAs(std::shared_ptr<const SzlTabWriter> stored,
                                                 UnsetFields unset) {
  SzlTableType type = stored->type();
  if (type.kind != "collection" && type.kind != "rows") return stored;
  type.element.type = TypeSeenAs(type.element.type, unset);
  if (type == stored->type()) return stored;
  auto writer = SzlTabWriter::CreateSzlTabWriter(type);
  SZL_ASSERT(writer.ok());  // Those kinds take any type.
  return *std::move(writer);
}

}  // namespace

RowView::RowView(const std::shared_ptr<const SzlTabWriter>& stored, UnsetFields unset)
    : writer_(WriterSeenAs(stored, unset)),
      columns_(*writer_),
      stored_row_(ValuesType(*stored)),
      seen_row_(ValuesType(*writer_)),
      converts_(writer_ != stored) {}

SzlType ValuesType(const SzlTabWriter& writer) {
  SzlType row = {SzlType::Kind::kTuple};
  for (const SzlColumn& column : writer.columns()) row.fields.push_back({"", column.type});
  return row;
}

}  // namespace szl
