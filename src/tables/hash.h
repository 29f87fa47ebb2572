// Hashes whose values reach saved results, and so must never change.
#pragma once

#include <cstdint>
#include <string_view>

namespace szl {

// XXH3, 64 bits.
uint64_t StableHash(std::string_view bytes, uint64_t seed = 0);

// The SplitMix64 generator. Any seeds, even consecutive ones, give unrelated numbers.
class RandomBits {
 public:
  explicit RandomBits(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
    return bits ^ bits >> 31;
  }

 private:
  uint64_t state_;
};

// Uniform between 0 and 1, and never either.
inline double ToFraction(uint64_t bits) {
  return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
}

}  // namespace szl
