// Gathers one thread's emits to one table. A table that gets many emits at once can overlap their
// cache misses, and needs one virtual call for all of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/value.h"

namespace szl {

class Sink;
struct Context;

// What each leaf of an EmitBatch can be.
enum class LeafKind : uint8_t {
  kScalar,
  kTwoWords,  // A number, or an optional scalar or number.
  kText,
  kOptionalText,
};

class EmitBuffer {
 public:
  // Adds a row, after a Flush if there is no room. Returns false, with the buffer empty, if the
  // row's text is too large for any buffer. Every row must have the same `kinds`.
  bool Add(Context& context, Sink& sink, std::span<const LeafKind> kinds, const Value* leaves);

  // Gives the rows to the sink. The buffer is then empty, even if the sink throws.
  void Flush(Context& context, Sink& sink);

  bool is_allocated() const { return limit_ != nullptr; }

  // For adding a row in place. Text must be in the block, and only `word` and `extent` are set.
  bool has_room() const { return next_ != limit_; }
  Value* next_row() const { return next_; }
  void EndRow(Value* end) { next_ = end; }

 private:
  static constexpr size_t kTextCapacity = size_t{16} << 10;

  Value* next_ = nullptr;
  Value* limit_ = nullptr;
  std::vector<Value> leaves_;
  std::vector<char> text_;  // Copies of text that is not in the block, and so may not last.
  size_t text_size_ = 0;
};

}  // namespace szl
