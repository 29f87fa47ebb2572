// Fingerprints are a promise: people sample and join on them, so each equals the original's.
#pragma once

#include <cstdint>

namespace szl {

// The language's `a + b` on fingerprints.
uint64_t CombineFingerprints(uint64_t a, uint64_t b);

}  // namespace szl
