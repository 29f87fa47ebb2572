#include "tables/hash.h"

// Most inputs are a few bytes, for which a call into the shared library is half the cost.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace szl {

uint64_t StableHash(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace szl
