#pragma once

#include <new>

#include "base/status.h"

namespace szl {

// Other threads wait for a chunk that has been claimed, so even a failure to allocate must arrive
// in its place, as an error.
template <class Step>
Status CatchOutOfMemory(Step step) {
  try {
    return step();
  } catch (const std::bad_alloc&) {
    return Status::Error("out of memory");
  }
}

}  // namespace szl
