#pragma once

#include <cstddef>
#include <cstdint>

#include "tables/states/exact_sum.h"

namespace szl {

// The exact sums of some numbers and of their squares. A view of kWords words, which start as zeros
// and may be moved by copying.
class Moments {
 public:
  static constexpr size_t kWords = 2 * ExactSum::kWords;

  explicit Moments(uint64_t* words) : sum_(words), squares_(words + ExactSum::kWords) {}

  // These three return the bytes that they allocated.
  size_t Add(double term) { return sum_.Add(term) + squares_.AddProduct(term, term); }
  size_t AddWhole(__int128_t term);
  size_t Merge(SzlDecoder& state);

  void Flush(SzlEncoder& state) const {
    sum_.Flush(state);
    squares_.Flush(state);
  }

  const ExactSum& sum() const { return sum_; }
  // Of a sample, as in SQL. `count` is how many numbers were added, and is at least 2.
  double StandardDeviation(uint64_t count) const;

  // Returns the bytes that it freed. The words must be zeroed before they are used again.
  size_t Release() { return sum_.Release() + squares_.Release(); }

 private:
  ExactSum sum_;
  ExactSum squares_;
};

}  // namespace szl
