#pragma once

#include <new>

#include "base/status.h"

namespace szl {

// Turns std::bad_alloc into a Status. Other threads wait for each chunk that has been claimed, so
// even a chunk that could not be allocated must be delivered, as an error.
template <class Step>
Status CatchOutOfMemory(Step step) {
  try {
    return step();
  } catch (const std::bad_alloc&) {
    return Status::Error("out of memory");
  }
}

}  // namespace szl
