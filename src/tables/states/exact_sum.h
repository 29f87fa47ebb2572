// A sum of floats with no rounding until it is read, so that it cannot depend on the order of its
// terms, or on how they were split between threads.
//
// The sum is kept as high + low, two floats, where `low` collects what each addition to `high`
// rounded away. That is exact while the terms and the sum span about 100 bits, as everyday data do.
// When an addition to `low` would itself round, everything moves to a fixed-point number wide
// enough for all floats, which is allocated only then, and the pair starts again from zero.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tables/public_names.h"

namespace szl {

// A view of kWords words, which start as zeros and may be moved by copying.
class ExactSum {
 public:
  static constexpr size_t kWords = 3;

  explicit ExactSum(uint64_t* words) : words_(words) {}

  // Those that add or merge return the bytes that they allocated.
  [[gnu::always_inline]] size_t Add(double term) {
    const auto [high_sum, carried] = TwoSum(high(), term);
    const auto [low_sum, lost] = TwoSum(low(), carried);
    if (lost != 0) [[unlikely]]  // Also if anything overflowed or was not finite.
      return AddWide(term);
    words_[0] = std::bit_cast<uint64_t>(high_sum);
    words_[1] = std::bit_cast<uint64_t>(low_sum);
    return 0;
  }
  size_t AddProduct(double a, double b);
  size_t AddWhole(__int128_t whole);
  size_t AddSum(const ExactSum& other);
  size_t Merge(SzlDecoder& state);
  void Flush(SzlEncoder& state) const;

  // The float nearest to the sum.
  double Round() const;
  // Floats that add up to the sum: the nearest, then the nearest to what is left, and so on.
  std::vector<double> Parts() const;

  // Returns the bytes that it freed. The words must be zeroed before they are used again.
  size_t Release();

 private:
  class Wide;

  struct Split {
    double sum;
    double error;
  };

  // Knuth's: sum + error is exactly a + b.
  static Split TwoSum(double a, double b) {
    const double sum = a + b;
    const double b_share = sum - a;
    return {sum, (a - (sum - b_share)) + (b - b_share)};
  }

  double high() const { return std::bit_cast<double>(words_[0]); }
  double low() const { return std::bit_cast<double>(words_[1]); }
  Wide* wide() const { return std::bit_cast<Wide*>(words_[2]); }

  size_t AddWide(double term);
  Wide Whole() const;

  uint64_t* words_;
};

// An ExactSum with words of its own.
class OwnedSum {
 public:
  OwnedSum() = default;
  OwnedSum(const OwnedSum&) = delete;
  OwnedSum& operator=(const OwnedSum&) = delete;
  ~OwnedSum() { sum_.Release(); }

  ExactSum* operator->() { return &sum_; }

 private:
  std::array<uint64_t, ExactSum::kWords> words_ = {};
  ExactSum sum_{words_.data()};
};

// Three floats that add up to exactly `whole`. Those that are not needed are zero.
std::array<double, 3> SplitIntoFloats(__int128_t whole);

}  // namespace szl
