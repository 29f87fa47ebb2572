#include "tables/states/exact_sum.h"

#include <array>
#include <cmath>

namespace szl {
namespace {

// A state starts with how many floats follow, or with this.
constexpr uint64_t kWideForm = 3;

}  // namespace

// A two's complement count of the smallest float, 2^-1074, with room for 2^77 of the largest.
class ExactSum::Wide {
 public:
  void Add(double term) {
    if (!std::isfinite(term)) {
      non_finite_ += term;
      return;
    }
    const auto bits = std::bit_cast<uint64_t>(std::abs(term));
    const uint64_t exponent = bits >> kFractionBits;
    const uint64_t shift = exponent == 0 ? 0 : exponent - 1;
    const __int128_t units = __int128_t{bits - (shift << kFractionBits)} << shift % 64;
    AddAt(shift / 64, term < 0 ? -units : units);
  }

  double Round() const {
    if (!std::isfinite(non_finite_)) return non_finite_;
    if (static_cast<int64_t>(limbs_.back()) >= 0) return RoundPositive();
    Wide negated;
    for (size_t i = 0; i < kLimbs; ++i) negated.limbs_[i] = ~limbs_[i];
    negated.AddAt(0, 1);
    return -negated.RoundPositive();
  }

  // Limbs are written as signed, so that those that only extend the sign take one byte.
  void Flush(SzlEncoder& state) const {
    state.PutFloat(non_finite_);
    for (const uint64_t limb : limbs_) state.PutInt(static_cast<int64_t>(limb));
  }

  void Merge(SzlDecoder& state) {
    Add(state.GetFloat());
    for (size_t i = 0; i < kLimbs; ++i) AddAt(i, static_cast<uint64_t>(state.GetInt()));
  }

 private:
  static constexpr size_t kLimbs = 34;
  static constexpr int kFractionBits = 52;
  static constexpr int kUnitExponent = -1074;

  void AddAt(size_t limb, __int128_t carry) {
    for (; carry != 0 && limb < kLimbs; ++limb) {
      carry += limbs_[limb];
      limbs_[limb] = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }

  // Converts the top two limbs, with their last bit set if any below is, which rounds them right.
  double RoundPositive() const {
    size_t top = kLimbs - 1;
    while (top > 1 && limbs_[top] == 0) --top;
    __uint128_t leading = __uint128_t{limbs_[top]} << 64 | limbs_[top - 1];
    for (size_t i = 0; i + 1 < top; ++i) leading |= limbs_[i] != 0;
    return std::ldexp(static_cast<double>(leading), 64 * static_cast<int>(top - 1) + kUnitExponent);
  }

  std::array<uint64_t, kLimbs> limbs_ = {};
  double non_finite_ = 0;  // The sum of the infinities and NaNs.
};

size_t ExactSum::AddWide(double term) {
  const bool is_new = wide() == nullptr;
  if (is_new) words_[2] = std::bit_cast<uint64_t>(new Wide);
  for (const double part : {high(), low(), term}) wide()->Add(part);
  words_[0] = words_[1] = 0;
  return is_new ? sizeof(Wide) : 0;
}

size_t ExactSum::AddProduct(double a, double b) {
  const double product = a * b;
  const size_t allocated = Add(product);
  const double rounded_away = std::fma(a, b, -product);
  return rounded_away != 0 && std::isfinite(product) ? allocated + Add(rounded_away) : allocated;
}

size_t ExactSum::AddWhole(__int128_t whole) {
  size_t allocated = 0;
  for (const double part : SplitIntoFloats(whole)) allocated += Add(part);
  return allocated;
}

size_t ExactSum::AddSum(const ExactSum& other) {
  if (other.wide() == nullptr) {
    const size_t allocated = Add(other.high());
    return allocated + Add(other.low());
  }
  size_t allocated = 0;
  for (const double part : other.Parts()) allocated += Add(part);
  return allocated;
}

ExactSum::Wide ExactSum::Whole() const {
  Wide whole = *wide();
  whole.Add(high());
  whole.Add(low());
  return whole;
}

size_t ExactSum::Merge(SzlDecoder& state) {
  const uint64_t form = state.GetUint();
  size_t allocated = 0;
  if (form < kWideForm) {
    for (uint64_t i = 0; i < form; ++i) allocated += Add(state.GetFloat());
  } else if (form == kWideForm) {
    allocated = AddWide(0);
    wide()->Merge(state);
  } else {
    state.Fail();
  }
  return allocated;
}

void ExactSum::Flush(SzlEncoder& state) const {
  if (wide() != nullptr) {
    state.PutUint(kWideForm);
    Whole().Flush(state);
    return;
  }
  state.PutUint((high() != 0) + (low() != 0));
  if (high() != 0) state.PutFloat(high());
  if (low() != 0) state.PutFloat(low());
}

double ExactSum::Round() const { return wide() == nullptr ? high() + low() : Whole().Round(); }

std::vector<double> ExactSum::Parts() const {
  std::vector<double> parts;
  if (wide() == nullptr) {
    const auto [sum, error] = TwoSum(high(), low());
    if (sum != 0) parts.push_back(sum);
    if (error != 0 && std::isfinite(sum)) parts.push_back(error);
    return parts;
  }
  for (Wide rest = Whole(); rest.Round() != 0; rest.Add(-parts.back())) {
    if (!std::isfinite(parts.emplace_back(rest.Round()))) break;
  }
  return parts;
}

size_t ExactSum::Release() {
  if (wide() == nullptr) return 0;
  delete wide();
  return sizeof(Wide);
}

std::array<double, 3> SplitIntoFloats(__int128_t whole) {
  constexpr int64_t kBase = int64_t{1} << 52;
  const auto digit = [](__int128_t rest) {
    return static_cast<double>(static_cast<int64_t>(rest % kBase));
  };
  return {digit(whole), digit(whole / kBase) * 0x1p52, digit(whole / kBase / kBase) * 0x1p104};
}

}  // namespace szl
