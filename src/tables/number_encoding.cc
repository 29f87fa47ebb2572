// A number starts with an int that places it among the whole numbers: 2n for the whole number n,
// and 2n + 1 for all that lie between n and n + 1, which then add their float. Larger numbers start
// with the least or greatest int, and add the nearest float and their distance from that float.
#include "tables/number_encoding.h"

#include <cmath>
#include <limits>

namespace szl {
namespace {

constexpr auto kSmallFloatLimit = static_cast<double>(kSmallNumberLimit);

int64_t MarkOfLarge(double nearest) {
  return nearest < 0 ? std::numeric_limits<int64_t>::min() : std::numeric_limits<int64_t>::max();
}

int64_t MarkOfFraction(double value) { return 2 * static_cast<int64_t>(std::floor(value)) + 1; }

bool IsFraction(double value) { return std::isfinite(value) && value != std::floor(value); }

Number GetLarge(int64_t mark, SzlDecoder& in) {
  const double nearest = in.GetFloat();
  const Int128 high = in.GetInt();
  const Int128 distance = high << 64 | in.GetUint();
  if (std::abs(nearest) < kSmallFloatLimit || mark != MarkOfLarge(nearest)) in.Fail();
  if (distance == 0) return Number::Float(nearest).Canonical();

  std::optional<Number> whole;
  if (std::abs(nearest) <= 0x1p126 && std::abs(static_cast<double>(high)) <= 0x1p32)
    whole = Number::Whole(static_cast<Int128>(nearest) + distance);
  if (!whole || whole->ToFloat() != nearest || IsSmallWhole(*whole)) in.Fail();
  return whole.value_or(Number());
}

}  // namespace

void PutNumber(Number number, SzlEncoder& out) {
  if (!number.is_whole() && IsFraction(number.as_float())) {
    out.PutInt(MarkOfFraction(number.as_float()));
    return out.PutFloat(number.as_float());
  }
  if (!number.is_whole()) number = number.Canonical();
  if (IsSmallWhole(number)) return out.PutInt(2 * number.as_int());

  const double nearest = number.ToFloat();
  const Int128 distance = number.is_whole() ? number.as_whole() - static_cast<Int128>(nearest) : 0;
  out.PutInt(MarkOfLarge(nearest));
  out.PutFloat(nearest);
  out.PutInt(static_cast<int64_t>(distance >> 64));
  out.PutUint(static_cast<uint64_t>(distance));
}

Number GetNumber(SzlDecoder& in) {
  const int64_t mark = in.GetInt();
  Number number;
  if (mark <= -2 * kSmallNumberLimit || mark >= 2 * kSmallNumberLimit) {
    number = GetLarge(mark, in);
  } else if (mark % 2 == 0) {
    return Number::Int(mark / 2);
  } else {
    const double value = in.GetFloat();
    if (!IsFraction(value) || MarkOfFraction(value) != mark) in.Fail();
    number = Number::Float(value);
  }
  return in.ok() ? number : Number();
}

}  // namespace szl

namespace sawzall {

void SzlEncoder::PutNumber(const SzlNumber& value) {
  using szl::Number;
  if (const double* real = std::get_if<double>(&value))
    return szl::PutNumber(Number::Float(*real), *this);
  const __int128_t whole = std::get<__int128_t>(value);
  szl::PutNumber(Number::Whole(whole).value_or(Number::Float(static_cast<double>(whole))), *this);
}

SzlNumber SzlDecoder::GetNumber() {
  const szl::Number number = szl::GetNumber(*this);
  return number.is_whole() ? SzlNumber(number.as_whole()) : SzlNumber(number.as_float());
}

}  // namespace sawzall
