#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/sink.h"

// For the body of a loop over a batch, where a call would cost as much as the work.
#define SZL_INLINE_LAMBDA __attribute__((always_inline))

namespace szl {

// Some emits of a batch, by their numbers. A loop that only picks them out has no branch to be
// mispredicted, so its cache misses overlap, and the rest of the work is done for the few.
class EmitList {
 public:
  // Call at most once for each emit.
  void AddIf(bool condition, size_t emit) {
    emits_[size_] = static_cast<uint16_t>(emit);
    size_ += condition ? 1 : 0;
  }

  size_t size() const { return size_; }
  const uint16_t* begin() const { return emits_.data(); }
  const uint16_t* end() const { return emits_.data() + size_; }

 private:
  // Not of bytes, since a store to one might change the size, or any other variable.
  std::array<uint16_t, EmitBatch::kMaxCount> emits_;
  size_t size_ = 0;
};

}  // namespace szl
