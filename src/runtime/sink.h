#pragma once

#include "runtime/context.h"
#include "runtime/value.h"

namespace szl {

// Emits that have been gathered, in order: `count` rows of `stride` leaves each. Every leaf is of a
// simple type or an optional one. Text that is present is followed by kTextPadding readable bytes.
struct EmitBatch {
  static constexpr size_t kMaxCount = 256;

  const Value* row(size_t index) const { return leaves + index * stride; }

  const Value* leaves = nullptr;
  size_t stride = 0;
  size_t count = 0;
};

// Receives one thread's emits to one table.
class Sink {
 public:
  virtual ~Sink() = default;

  // `leaves` are borrowed, and only the `word` of a scalar is meaningful. In order, they are:
  //   - for a file() or proc() table, the string that its clause gives;
  //   - the indices;
  //   - the element, or for a table with a format() clause the string that it gives;
  //   - the weight, if the table has one.
  // A tuple among them is replaced by its fields, recursively, so `emit t <- {1, n}` builds none.
  // Tuples inside arrays and maps stay whole. Throws FatalError if the value cannot be taken.
  virtual void Emit(Context& context, const Value* leaves) = 0;

  // True if emits have no effect, so that making them may be spared.
  virtual bool Discards() const { return false; }

  // True if the sink never asks the Context which record an emit came from. Its emits may then be
  // held back, until the end of the block at the latest, and given to AddBatch.
  virtual bool TakesBatches() const { return false; }

  // The same as an Emit for each row.
  virtual void AddBatch(Context& context, const EmitBatch& batch) {
    for (size_t i = 0; i < batch.count; ++i) Emit(context, batch.row(i));
  }

  // True if the table depends neither on the order of its emits nor on their records. Equal records
  // may then be run once, and their emits given to AddRepeated.
  virtual bool TakesRepeats() const { return false; }

  // The same as so many Emits.
  virtual void AddRepeated(Context& context, const Value* leaves, uint64_t times) {
    for (uint64_t i = 0; i < times; ++i) Emit(context, leaves);
  }
};

}  // namespace szl
