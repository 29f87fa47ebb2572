#include "runtime/emit_buffer.h"

#include <utility>

#include "base/copy_text.h"
#include "runtime/sink.h"

namespace szl {

bool EmitBuffer::Add(Context& context, Sink& sink, std::span<const LeafKind> kinds,
                     const Value* leaves) {
  if (!is_allocated()) [[unlikely]] {
    leaves_.resize(kinds.size() * EmitBatch::kMaxCount);
    next_ = leaves_.data();
    limit_ = next_ + leaves_.size();
  }
  if (!has_room()) Flush(context, sink);

  for (size_t i = 0; i < kinds.size(); ++i) {
    next_[i].word = leaves[i].word;
    if (kinds[i] == LeafKind::kScalar) continue;
    next_[i].extent = leaves[i].extent;
    if (kinds[i] == LeafKind::kTwoWords || leaves[i].is_absent()) continue;
    const std::string_view text = leaves[i].text();
    if (context.block.Holds(text.data())) continue;

    if (text.size() > kTextCapacity - text_size_) [[unlikely]] {
      const bool was_empty = next_ == leaves_.data();
      Flush(context, sink);
      return !was_empty && Add(context, sink, kinds, leaves);
    }
    if (text_.empty()) text_.resize(kTextCapacity + kTextPadding);
    char* const copy = &text_[std::exchange(text_size_, text_size_ + text.size())];
    CopyText(text, copy);
    next_[i].word = reinterpret_cast<uintptr_t>(copy);
  }
  next_ += kinds.size();
  return true;
}

void EmitBuffer::Flush(Context& context, Sink& sink) {
  const size_t used = std::exchange(next_, leaves_.data()) - leaves_.data();
  text_size_ = 0;
  if (used == 0) return;
  const size_t stride = leaves_.size() / EmitBatch::kMaxCount;
  sink.AddBatch(context, {leaves_.data(), stride, used / stride});
}

}  // namespace szl
