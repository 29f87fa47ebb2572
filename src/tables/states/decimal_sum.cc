#include "tables/states/decimal_sum.h"

#include <algorithm>
#include <bit>

#include "tables/number_encoding.h"

namespace szl {
namespace {

constexpr int64_t kBillion = 1'000'000'000;

// A state starts with one of these, or else with kFirstScaleForm + its scale.
enum DecimalForm : uint8_t { kEmptyForm, kWideDecimalForm, kFirstScaleForm };

bool IsExactInFloat(int64_t whole) { return std::abs(whole) <= int64_t{1} << 53; }

}  // namespace

size_t DecimalSum::Wide::AddBillionths(Int128 more) {
  billionths += more;
  if (Number::Whole(billionths)) [[likely]]
    return 0;
  const Int128 whole = billionths / kBillion;
  billionths %= kBillion;
  return binary().AddWhole(whole);
}

size_t DecimalSum::Widen() {
  if (is_wide()) return 0;
  const Wide* larger = new Wide{Int128{units()} * kPowersOfTen[kMaxScale - scale()]};
  Set(std::bit_cast<int64_t>(larger), kWideScale);
  return sizeof(Wide) + 16;  // With what malloc adds.
}

size_t DecimalSum::AddDecimal(int64_t more_units, int more_scale) {
  if (!is_wide()) {
    const int finer = std::max(scale(), more_scale);
    const Int128 sum = Int128{units()} * kPowersOfTen[finer - scale()] +
                       Int128{more_units} * kPowersOfTen[finer - more_scale];
    if (constexpr int64_t kLimit = int64_t{1} << (63 - kUnitShift);
        sum >= -kLimit && sum < kLimit) {
      Set(static_cast<int64_t>(sum), finer);
      return 0;
    }
  }
  const size_t allocated = Widen();
  return allocated +
         wide().AddBillionths(Int128{more_units} * kPowersOfTen[kMaxScale - more_scale]);
}

[[gnu::noinline]] size_t DecimalSum::AddAnyInt(int64_t term) {
  return is_wide() ? wide().AddBillionths(Int128{term} * kBillion) : AddDecimal(term, 0);
}

[[gnu::noinline]] size_t DecimalSum::AddAnyFloat(double term) {
  if (TryToAddFloat(term, PowerOfTen(scale()))) return 0;
  int finest = FinestScale(term);
  const double nearest = NearestUnits(term, PowerOfTen(finest));
  if (!AreUnitsOf(term, nearest, PowerOfTen(finest))) return AddBinary(term);
  auto exact = static_cast<int64_t>(nearest);
  for (; finest > 0 && exact % 10 == 0; --finest) exact /= 10;
  return AddDecimal(exact, finest);
}

size_t DecimalSum::AddTimes(Number term, uint64_t times) {
  ScaleGuess guess;
  if (int64_t product = 0; term.is_int() && !__builtin_mul_overflow(term.as_int(), times, &product))
    return AddInt(product);
  size_t allocated = 0;
  while (times-- > 0) allocated += Add(term, guess);
  return allocated;
}

size_t DecimalSum::AddBinary(double term) {
  const size_t allocated = Widen();
  return allocated + wide().binary().Add(term);
}

size_t DecimalSum::AddLargeWhole(Int128 term) {
  const size_t allocated = Widen();
  return allocated + wide().binary().AddWhole(term);
}

size_t DecimalSum::Merge(SzlDecoder& state) {
  const uint64_t form = state.GetUint();
  if (form > kFirstScaleForm + kMaxScale) state.Fail();
  if (form == kEmptyForm || !state.ok()) return 0;
  if (form != kWideDecimalForm)
    return AddDecimal(state.GetInt(), static_cast<int>(form - kFirstScaleForm));

  size_t allocated = Widen();
  const Number billionths = GetNumber(state);
  if (!billionths.is_whole()) state.Fail();
  if (state.ok()) allocated += wide().AddBillionths(billionths.as_whole());
  return allocated + wide().binary().Merge(state);
}

void DecimalSum::Flush(SzlEncoder& state) const {
  if (is_empty()) return state.PutUint(kEmptyForm);
  if (!is_wide()) {
    state.PutUint(kFirstScaleForm + scale());
    return state.PutInt(units());
  }
  state.PutUint(kWideDecimalForm);
  state.PutNumber(wide().billionths);
  wide().binary().Flush(state);
}

// A decimal fraction has no end in binary, but its first 159 bits round as the whole of it does.
// The fraction is taken from 0 to 1, so that it depends only on the sum.
void DecimalSum::CopyTo(OwnedSum& sum) const {
  if (is_wide()) sum->AddSum(wide().binary());
  const Int128 billionths =
      is_wide() ? wide().billionths : Int128{units()} * kPowersOfTen[kMaxScale - scale()];
  if (billionths == 0) return;
  const auto fraction = static_cast<int64_t>(billionths % kBillion + kBillion) % kBillion;
  sum->AddWhole((billionths - fraction) / kBillion);
  auto rest = static_cast<double>(fraction);
  for (int part = 0; part < 3 && rest != 0; ++part) {
    sum->Add(rest / kBillion);
    rest = std::fma(-(rest / kBillion), kBillion, rest);
  }
}

Number DecimalSum::Total() const {
  if (scale() == 0) return Number::Int(units());
  if (!is_wide() && IsExactInFloat(units()))
    return Number::Float(static_cast<double>(units()) / static_cast<double>(kPowersOfTen[scale()]));

  OwnedSum sum;
  CopyTo(sum);
  const double nearest = sum->Round();
  if (nearest != std::trunc(nearest)) return Number::Float(nearest);
  Int128 whole = 0;
  for (const double part : sum->Parts()) {
    if (part != std::trunc(part) || std::abs(part) > 0x1p126) return Number::Float(nearest);
    whole += static_cast<Int128>(part);
  }
  return Number::Whole(whole).value_or(Number::Float(nearest));
}

double DecimalSum::Mean(uint64_t count) const {
  const auto n = static_cast<double>(count);
  if (!is_wide() && IsExactInFloat(units())) {
    const double divisor = n * static_cast<double>(kPowersOfTen[scale()]);
    if (divisor < 0x1p48) return static_cast<double>(units()) / divisor;
  }
  OwnedSum sum;
  CopyTo(sum);
  const double rough = sum->Round() / n;
  if (!std::isfinite(rough)) return rough;
  sum->AddProduct(-rough, n);
  return rough + sum->Round() / n;
}

void DecimalSum::Release() {
  if (!is_wide()) return;
  wide().binary().Release();
  delete &wide();
}

}  // namespace szl
