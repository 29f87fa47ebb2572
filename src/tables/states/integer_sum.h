// A sum of 64-bit integers that never wraps, so that whether it fits its type cannot depend on the
// order of its terms. It takes one word: the sum itself while that is within 2^62 of zero, and
// otherwise 2^62 plus the address of 128 bits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "runtime/number.h"
#include "tables/public_names.h"

namespace szl {

// A view of one word, which starts as zero and may be moved by copying.
class IntegerSum {
 public:
  IntegerSum(uint64_t* word, bool is_signed) : word_(*word), is_signed_(is_signed) {}

  // Those that add or merge return the bytes that they allocated.
  size_t Add(uint64_t bits) {
    const uint64_t sum = word_ + bits;
    if (((word_ + kLimit) | (sum + kLimit) | (is_signed_ ? 0 : bits)) >> 63 != 0) [[unlikely]] {
      // It gets a copy of the word, so that a loop can keep the word itself in a register.
      uint64_t copy = word_;
      const size_t allocated =
          IntegerSum(&copy, is_signed_)
              .AddWide(is_signed_ ? Int128{static_cast<int64_t>(bits)} : Int128{bits});
      word_ = copy;
      return allocated;
    }
    word_ = sum;
    return 0;
  }
  size_t AddWide(Int128 term);
  size_t Merge(SzlDecoder& state);
  void Flush(SzlEncoder& state) const;

  Int128 total() const { return is_wide() ? *wide() : Int128{static_cast<int64_t>(word_)}; }
  double ToFloat() const {
    return is_wide() ? static_cast<double>(*wide())
                     : static_cast<double>(static_cast<int64_t>(word_));
  }
  // Whether 64 bits hold the total.
  bool fits() const;
  // Writes the low 64 bits of the total.
  void PutWrapped(SzlEncoder& out) const;

  // Returns the bytes that it freed. The word must be zeroed before it is used again.
  size_t Release();

 private:
  static constexpr uint64_t kLimit = uint64_t{1} << 62;

  bool is_wide() const { return (word_ + kLimit) >> 63 != 0; }
  Int128* wide() const { return std::bit_cast<Int128*>(word_ - kLimit); }

  uint64_t& word_;
  bool is_signed_;
};

}  // namespace szl
