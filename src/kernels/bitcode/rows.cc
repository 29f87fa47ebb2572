// Takes a result that its routine has made ahead.
#include "kernels/bitcode/kernel.h"
#include "kernels/made_rows.h"

namespace szl::kernels {

SZL_KERNEL(TakeMadeRow) {
  auto& made = *reinterpret_cast<MadeRows*>(state + self.offset);
  return made.Take(context, args[0], result) ? kDone : kGiveUp;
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

}  // namespace szl::kernels
