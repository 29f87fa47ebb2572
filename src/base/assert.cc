#include "base/assert.h"

#include <cstdio>
#include <cstdlib>

namespace szl {

void AssertionFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "szl: internal error at %s:%d: %s\n", file, line, condition);
  std::abort();
}

}  // namespace szl
