#include "arrow/row_stream.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <system_error>

namespace szl {

std::span<const uint32_t> ConsecutivePicks() {
  static constexpr auto kPicks = [] {
    std::array<uint32_t, kRowsPerRange> picks = {};
    std::iota(picks.begin(), picks.end(), 0);
    return picks;
  }();
  return kPicks;
}

CellRange RowRange::Cells(size_t column, size_t start, size_t count) const {
  const int64_t skipped = picks == nullptr ? static_cast<int64_t>(start) : 0;
  return {schema->children[column], *batch->children[column], batch->offset + first + skipped,
          picks == nullptr ? ConsecutivePicks().first(count) : std::span(picks + start, count)};
}

Result<std::shared_ptr<RowStream>> RowStream::Open(Owned<ArrowArrayStream> stream) {
  auto rows = std::make_shared<RowStream>(std::move(stream));
  Owned<ArrowSchema> schema;
  SZL_RETURN_IF_ERROR(rows->Check(rows->stream_.get_schema(&rows->stream_, &schema)));
  SZL_ASSIGN_OR_RETURN(Column column, Column::Of(schema));
  if (column.kind != Column::Kind::kStruct) return Error("it is one column, not a table");
  rows->last_.schema = std::make_shared<Column>(std::move(column));
  return rows;
}

Result<RowRange> RowStream::Next(int64_t most) {
  last_.first += last_.size;
  while (last_.batch == nullptr || last_.first == last_.batch->length) {
    auto batch = std::make_shared<Owned<ArrowArray>>();
    SZL_RETURN_IF_ERROR(Check(stream_.get_next(&stream_, batch.get())));
    last_ = {.schema = last_.schema};
    if (batch->release == nullptr) return last_;
    last_.batch = std::move(batch);
  }
  last_.size = std::min(most, last_.batch->length - last_.first);
  return last_;
}

Status RowStream::Check(int code) {
  if (code == 0) return {};
  const char* const message = stream_.get_last_error(&stream_);
  return Status::Error(message != nullptr ? message : std::generic_category().message(code));
}

}  // namespace szl
