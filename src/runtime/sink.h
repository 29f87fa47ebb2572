#pragma once

#include "runtime/context.h"
#include "runtime/value.h"

namespace szl {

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
};

}  // namespace szl
