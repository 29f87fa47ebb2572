// Adds a row to a table's EmitBuffer. Until EndRow the buffer is as it was.
#include "kernels/bitcode/kernel.h"
#include "runtime/emit_buffer.h"

namespace szl::kernels {
namespace {

Value* RowOf(const Cursor& cursor) { return Value{cursor.word}.pointer<Value>(); }

}  // namespace

SZL_KERNEL(BeginRow) {
  const EmitBuffer& buffer = context.emit_buffers[args[0].word];
  cursor.word = reinterpret_cast<uintptr_t>(buffer.next_row());
  return buffer.has_room() ? kNext : kGiveUp;
}

SZL_KERNEL(PutScalar) {
  RowOf(cursor)[self.leaf].word = args[1 + self.leaf].word;
  return kNext;
}

SZL_KERNEL(PutTwoWords) {
  Value& leaf = RowOf(cursor)[self.leaf];
  leaf.word = args[1 + self.leaf].word;
  leaf.extent = args[1 + self.leaf].extent;
  return kNext;
}

SZL_KERNEL(PutText) {
  const Value& text = args[1 + self.leaf];
  const bool lasts =
      context.block.Holds(text.pointer<char>()) || (self.is_optional && text.is_absent());
  Value& leaf = RowOf(cursor)[self.leaf];
  leaf.word = text.word;
  leaf.extent = text.extent;
  return lasts ? kNext : kGiveUp;
}

SZL_KERNEL(EndRow) {
  context.emit_buffers[args[0].word].EndRow(RowOf(cursor) + self.leaves);
  return kDone;
}

}  // namespace szl::kernels
