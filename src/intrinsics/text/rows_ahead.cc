#include "intrinsics/text/rows_ahead.h"

#include <algorithm>

#include "kernels/fast_paths.h"

namespace szl {

static_assert(CellGrid::kMostRows <= kernels::MadeRows::kMost);

FastPath RowsAhead::Path(const void* state) const {
  const auto offset = reinterpret_cast<const char*>(&made_) - static_cast<const char*>(state);
  FastPath path;
  kernels::Append(path, kernels::TakeMadeRow{static_cast<uint32_t>(offset)});
  return path;
}

bool RowsAhead::Split(const Context& context, const Value& record, const CellSyntax& syntax,
                      size_t slots) {
  constexpr size_t kMostValues = 512;  // With the text and its lists, they fit the first cache.
  const std::string_view text = record.text();
  // Earlier results are overwritten, so this may happen only once for each record.
  if (record.word != context.input.word || text.size() != context.input.size() ||
      !context.block.Holds(text.data()) || text.size() >= kLongestPass ||
      made_.Find(context, record) != nullptr)
    return false;

  // A program may convert only a few of its records, and then work ahead is wasted.
  const bool was_useful = 4 * made_.taken >= 3 * made_.count;
  const size_t width = slots != 0 ? slots : grid_.rows().empty() ? 1 : grid_.rows()[0].cells;
  rows_wanted_ = std::clamp<size_t>(was_useful ? 2 * rows_wanted_ : rows_wanted_ / 2, 1,
                                    std::min(CellGrid::kMostRows, 4 + kMostValues / width));
  const std::string_view block = context.block.text();
  grid_.Split(block.substr(text.data() - block.data()), syntax, rows_wanted_);
  const std::span<const CellGrid::Row> found = grid_.rows();
  made_.block_id = context.block.id();
  made_.first_position = context.position;
  made_.count = found.size();
  made_.taken = 0;
  if (found.empty()) return false;

  const size_t needed =
      slots != 0 ? found.size() * slots : found.back().first_cell + found.back().cells;
  if (values_.size() < needed) values_.resize(needed);
  Value* const values = values_.data();
  for (size_t i = 0; i < found.size(); ++i) {
    const CellGrid::Row row = found[i];
    made_.rows[i] = {.text = text.data() + row.begin,
                     .size = static_cast<uint32_t>(row.end - row.begin),
                     .extent = 0,
                     .values = values + (slots != 0 ? i * slots : row.first_cell)};
  }
  return true;
}

}  // namespace szl
