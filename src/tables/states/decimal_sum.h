// An exact sum of numbers in one word, in which 0.1 + 0.2 is 0.3.
//
// A float that is the nearest to a short decimal (at most 15 digits, at most 9 of them after the
// point) counts as that decimal, which is almost surely what the log said. Any other counts as the
// binary fraction that it is. That rule looks at one term alone and nothing is rounded until the
// sum is read, so the order of the terms and of merges cannot matter.
//
// The word holds a count of units of 10^-scale:
//
//   bits 63 to 5   bits 4 to 1   bit 0
//   the units      the scale     whether anything has been added
//
// When the units outgrow their bits, or a term is not a short decimal, the scale becomes kWideScale
// and the units are the address of a larger state.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "runtime/number.h"
#include "tables/states/exact_sum.h"

namespace szl {

// A view of one word, which starts as zero and may be moved by copying.
class DecimalSum {
 public:
  static constexpr size_t kWords = 1;

  explicit DecimalSum(uint64_t* word) : word_(*word) {}

  // The scale that the next sum probably has. A loop that read the scale from each sum could not
  // start on a term before the last one had been added.
  struct ScaleGuess {
    uint64_t bits = 0;  // As they lie in the word.
    double power = 1;
  };

  bool is_empty() const { return word_ == 0; }
  bool is_wide() const { return scale() == kWideScale; }
  void Prefetch() const {
    if (!is_wide()) return;
    const auto* bytes = reinterpret_cast<const char*>(&wide());
    __builtin_prefetch(bytes, 1);
    __builtin_prefetch(bytes + 32, 1);
  }

  // Those that add or merge return the bytes that they allocated.
  [[gnu::always_inline]] size_t AddInt(int64_t term) {
    if (scale() == 0 && TryToAddUnits(term)) [[likely]]
      return 0;
    return OnCopy([=](DecimalSum sum) { return sum.AddAnyInt(term); });
  }

  [[gnu::always_inline]] size_t AddFloat(double term, ScaleGuess& guess) {
    if ((word_ & kScaleMask) == guess.bits && TryToAddFloat(term, guess.power)) [[likely]]
      return 0;
    if (is_wide()) return wide().AddFloat(term);
    const size_t allocated = OnCopy([=](DecimalSum sum) { return sum.AddAnyFloat(term); });
    if (!is_wide()) guess = {word_ & kScaleMask, PowerOfTen(scale())};
    return allocated;
  }

  [[gnu::always_inline]] size_t Add(Number term, ScaleGuess& guess) {
    if (!term.is_whole()) return AddFloat(term.as_float(), guess);
    if (term.is_int()) [[likely]]
      return AddInt(term.as_int());
    return OnCopy([=](DecimalSum sum) { return sum.AddLargeWhole(term.as_whole()); });
  }

  size_t Add(Number term) {
    ScaleGuess guess;
    return Add(term, guess);
  }
  size_t AddTimes(Number term, uint64_t times);

  // Takes the float as its binary value, even if it is the nearest to a short decimal.
  size_t AddBinary(double term);

  size_t Merge(SzlDecoder& state);
  void Flush(SzlEncoder& state) const;

  // The sum itself if it is whole and a Number can hold it, and otherwise the nearest float.
  Number Total() const;
  // The float nearest to the sum divided by `count`, which is not 0.
  double Mean(uint64_t count) const;

  // The word must be zeroed before it is used again.
  void Release();

 private:
  struct Wide {
    ExactSum binary() { return ExactSum(binary_words.data()); }
    // `more` is within Number::kWholeLimit, and so is the sum afterwards.
    size_t AddBillionths(Int128 more);

    // Most measured and computed floats come here.
    [[gnu::always_inline]] size_t AddFloat(double term) {
      const int scale = FinestScale(term);
      const double units = NearestUnits(term, PowerOfTen(scale));
      if (!AreUnitsOf(term, units, PowerOfTen(scale))) return binary().Add(term);
      return AddBillionths(Int128{static_cast<int64_t>(units)} * kPowersOfTen[kMaxScale - scale]);
    }

    Int128 billionths = 0;
    std::array<uint64_t, ExactSum::kWords> binary_words = {};
  };

  static constexpr int kUnitShift = 5;
  static constexpr int kMaxScale = 9;
  static constexpr int kWideScale = 15;
  static constexpr double kUnitLimit = 1e15;  // No two decimals with fewer units share a float.
  static constexpr std::array<int64_t, kMaxScale + 1> kPowersOfTen = {
      1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

  static constexpr uint64_t kScaleMask = kWideScale << 1;

  static double PowerOfTen(int scale) { return static_cast<double>(kPowersOfTen[scale]); }
  static double NearestUnits(double term, double power) {
    constexpr double kRounder = 0x1.8p52;  // A sum with this has no bits left for a fraction.
    return term * power + kRounder - kRounder;
  }
  static bool AreUnitsOf(double term, double units, double power) {
    return std::abs(units) < kUnitLimit && units / power == term;
  }

  // A short decimal is one at every finer scale too, as long as its units stay below the limit.
  [[gnu::always_inline]] static int FinestScale(double term) {
    constexpr std::array kLimits = {1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    if (std::abs(term) < kLimits[0]) [[likely]]
      return kMaxScale;
    int finest = 0;
    for (const double limit : kLimits) finest += std::abs(term) < limit ? 1 : 0;
    return finest;
  }

  int scale() const { return static_cast<int>(word_ >> 1 & kWideScale); }
  int64_t units() const { return static_cast<int64_t>(word_) >> kUnitShift; }
  Wide& wide() const { return *std::bit_cast<Wide*>(word_ >> kUnitShift); }
  void Set(int64_t units, int scale) {
    word_ = static_cast<uint64_t>(units) << kUnitShift | scale << 1 | 1;
  }

  bool TryToAddUnits(int64_t units) {
    int64_t sum = 0;
    if (__builtin_mul_overflow(units, 1 << kUnitShift, &sum) ||
        __builtin_add_overflow(sum, static_cast<int64_t>(word_ | 1), &sum))
      return false;
    word_ = sum;
    return true;
  }

  // `power` is that of the sum's scale.
  bool TryToAddFloat(double term, double power) {
    const double units = NearestUnits(term, power);
    return AreUnitsOf(term, units, power) && TryToAddUnits(static_cast<int64_t>(units));
  }

  // The rare cases get a copy of the word, so that a loop can keep the word itself in a register.
  [[gnu::always_inline]] size_t OnCopy(auto add) {
    uint64_t copy = word_;
    const size_t allocated = add(DecimalSum(&copy));
    word_ = copy;
    return allocated;
  }

  size_t AddAnyInt(int64_t term);
  size_t AddAnyFloat(double term);  // Not for a wide sum.
  size_t AddDecimal(int64_t units, int scale);
  size_t AddLargeWhole(Int128 term);
  size_t Widen();
  void CopyTo(OwnedSum& sum) const;

  uint64_t& word_;
};

}  // namespace szl
