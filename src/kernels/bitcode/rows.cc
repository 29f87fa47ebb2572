// Fills a tuple from a row that has as many cells as its header, and nothing unusual; or takes one
// that has been made from columns.
#include <algorithm>
#include <utility>

#include "kernels/bitcode/kernel.h"
#include "kernels/bitcode/quotes.h"
#include "simd/chunk.h"
#include "simd/short_numbers.h"

namespace szl::kernels {
namespace {

RowLayout& LayoutOf(const Cursor& cursor) { return *Value{cursor.word}.pointer<RowLayout>(); }

}  // namespace

SZL_KERNEL(FindCells) {
  auto& layout = *reinterpret_cast<RowLayout*>(state + self.layout_offset);
  const std::string_view row = args[0].text();
  if (!context.block.Holds(row.data()) || context.source == nullptr ||
      context.source->id != layout.source_id)
    return kGiveUp;
  if (row.data()[0] == '\xEF') return kGiveUp;  // It may start a byte order mark.
  cursor.word = reinterpret_cast<uintptr_t>(&layout);
  memory[self.fields] = Value::Uint(UINT64_MAX);

  uint32_t* const starts = layout.starts + 1;
  const size_t needed = layout.needed_cells;
  size_t cells = 0;
  QuoteTracker quotes;
  for (size_t base = 0; base <= row.size(); base += Chunk::kSize) {
    const char* const chunk = row.data() + base;
    const uint64_t all = simd::FirstBits(row.size() - base);
    uint64_t ends = (FindByte(layout.delimiter, chunk) & all) | (all + 1);
    const uint64_t faults = self.syntax == CellSyntax::kQuoted
                                ? quotes.Pass(FindByte('"', chunk) & all, all + 1, ends)
                                : FindByte('\\', chunk) & all;
    if (faults != 0) return kGiveUp;
    // Four at a time, and so a few too many: the loop's end is then seldom mispredicted.
    const size_t first = std::exchange(cells, cells + std::popcount(ends));
    for (size_t cell = first; cell < std::min(cells, needed); cell += 4) {
#pragma unroll
      for (size_t i = 0; i < 4; ++i, ends &= ends - 1)
        starts[cell + i] = base + 1 + std::countr_zero(ends);
    }
  }
  return cells >= layout.fewest_cells && cells <= layout.most_cells ? kNext : kGiveUp;
}

SZL_KERNEL(TakeCell) {
  using enum TakeCell::As;
  RowLayout& layout = LayoutOf(cursor);
  const uint32_t* const start = layout.starts + layout.columns[self.field];
  std::string_view text(args[0].pointer<char>() + start[0], start[1] - start[0] - 1);
  if (self.syntax == CellSyntax::kQuoted && !text.empty()) {
    // A backslash may start a database's null.
    if (self.as <= kBytes && (MayNeedTrimming(text) || text.front() == '\\')) return kGiveUp;
    text = Unquoted(text);
  } else if (text.starts_with('"')) {
    return kGiveUp;
  }
  Value& value = memory[self.field] = {};
  if (text.empty()) {
    memory[self.fields].word &= ~(uint64_t{1} << self.field);
    if (self.if_empty == TakeCell::IfEmpty::kAbsent) value = Value::Absent();
    return self.if_empty == TakeCell::IfEmpty::kGiveUp ? kGiveUp : kNext;
  }
  if (self.as == kBytes || (self.as == kString && context.block.IsAscii(text.data()))) {
    value = Value::String(text, self.as == kString ? text.size() : 0);
    return kNext;
  }
  if (self.as == kInt && simd::ReadShortDigits(text, value.word)) return kNext;
  if (self.as == kFloat && simd::ReadShortDecimal(text, value.word)) return kNext;
  Value other;
  if (!layout.read(layout, context, self.field, text, other)) return kGiveUp;
  value.word = other.word;
  if (self.as == kString || self.as == kOther) value.extent = other.extent;
  return kNext;
}

SZL_KERNEL(TakeRow) {
  const auto& window = *reinterpret_cast<const RowWindow*>(state + self.window_offset);
  const uint64_t row = context.position - window.first_position;
  if (args[0].word != context.input.word || args[0].size() != context.input.size() ||
      context.block.id() != window.block_id || row >= RowWindow::kRows || !window.is_made[row])
    return kGiveUp;
  result = Value::View(window.tuples + row * self.slots, 0);
  return kDone;
}

SZL_KERNEL(EndTuple) {
  const size_t bytes = (self.fields + 1) * sizeof(Value);
  Object* const owner = context.heap.TryAllocate(Object::Contents::kValues, bytes);
  if (owner == nullptr) return kGiveUp;
  std::memcpy(owner->data(), memory, bytes);
  result = Value::View(owner->data(), 0, owner);
  return kDone;
}

}  // namespace szl::kernels
