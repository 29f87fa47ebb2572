#include "output/row_text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace szl {
namespace {

constexpr std::array<uint64_t, 20> kPowersOfTen = [] {
  std::array<uint64_t, 20> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// `magnitude` times 10^decimals, rounded half to even with no error on the way. The magnitude is
// from 2^-12 up to 2^52, so that its 53 bits times the power fit in 128.
uint64_t Scaled(double magnitude, int decimals) {
  constexpr uint64_t kLeadingBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  const uint64_t shift = 1075 - (bits >> 52);
  const __uint128_t exact = __uint128_t{bits % kLeadingBit + kLeadingBit} * kPowersOfTen[decimals];
  const __uint128_t half = __uint128_t{1} << (shift - 1);
  return static_cast<uint64_t>((exact + half - 1 + (exact >> shift & 1)) >> shift);
}

}  // namespace

// No two decimals of at most 15 digits are the same float, so none is shorter than the one found.
char* WriteShortDecimal(double value, char* out) {
  constexpr auto kScale = static_cast<double>(kEightDigitsLimit);
  const double magnitude = std::abs(value);
  if (!(magnitude >= 0.001 && magnitude < 1e7)) return nullptr;
  constexpr double kRounder = 0x1p52;  // A sum with this has no bits left for a fraction.
  const double nearest = magnitude * kScale + kRounder - kRounder;
  const auto units = static_cast<uint64_t>(static_cast<int64_t>(nearest));
  if (nearest / kScale != magnitude || units % kEightDigitsLimit == 0) return nullptr;

  *out = '-';
  out = WriteDigits(units / kEightDigitsLimit, out + (value < 0 ? 1 : 0));
  *out++ = '.';
  const uint64_t decimals = EightDigits(units % kEightDigitsLimit);
  StoreDigits(decimals, out);
  return out + 8 - std::countl_zero(decimals) / 8;
}

// The library takes several times as long, so numbers that need no exponent are done in integers.
char* WriteRounded(double value, int precision, char* out) {
  const double magnitude = std::abs(value);
  const auto bound = static_cast<double>(kPowersOfTen[std::min(precision, 15)] - 1);
  const bool is_plain = magnitude >= 0.001 && magnitude < bound;
  if (!is_plain) {
    return std::to_chars(out, out + kLongestNumber, value, std::chars_format::general, precision)
        .ptr;
  }
  const auto whole = static_cast<uint64_t>(magnitude);
  int whole_digits = magnitude >= 0.1 ? 0 : magnitude >= 0.01 ? -1 : -2;
  while (whole > 0 && whole >= kPowersOfTen[whole_digits]) ++whole_digits;
  const int decimals = precision - whole_digits;
  const uint64_t scaled = Scaled(magnitude, decimals);

  if (value < 0) *out++ = '-';
  const uint64_t fraction = scaled - whole * kPowersOfTen[decimals];
  const bool rounds_up = fraction == kPowersOfTen[decimals];
  out = std::to_chars(out, out + 20, whole + (rounds_up ? 1 : 0)).ptr;
  if (rounds_up || fraction == 0) return out;
  // The leading 1 keeps the fraction's first zeros, and then gives way to the point.
  char* end = std::to_chars(out, out + decimals + 1, kPowersOfTen[decimals] + fraction).ptr;
  *out = '.';
  while (end[-1] == '0') --end;
  return end;
}

}  // namespace szl
