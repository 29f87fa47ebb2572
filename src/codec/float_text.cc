// The two AppendFloat functions of value_text.h.
//
// The original's format() does not round the exact binary value, as printf does. It finds some 17
// digits that read back as the value, and rounds those, a half going up. Which 17 it finds shows
// near a tie and at high precision, so FindDigits takes the same steps and makes the same errors.
#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "codec/value_text.h"

namespace szl {
namespace {

constexpr int kDigits = 17;
constexpr int kReliableDigits = 15;

constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, kDigits + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// The float nearest to mantissa * 10^exponent.
double Nearest(uint64_t mantissa, int exponent) {
  char text[40];
  char* end = std::to_chars(text, text + 20, mantissa).ptr;
  *end++ = 'e';
  end = std::to_chars(end, std::end(text), exponent).ptr;
  double value = 0;
  fast_float::from_chars(text, end, value);
  return value;
}

double RoughPowerOfTen(int exponent) {
  constexpr int kLargestExact = 159;
  if (exponent < 0) return 1 / RoughPowerOfTen(-exponent);
  if (exponent <= kDigits) return static_cast<double>(kPowersOfTen[exponent]);
  if (exponent <= kLargestExact) return Nearest(1, exponent);
  return Nearest(1, kLargestExact) * RoughPowerOfTen(exponent - kLargestExact);
}

// d.dddddddddddddddd * 10^exponent.
struct Decimal {
  uint64_t digits = 0;
  int exponent = 0;

  double value() const { return Nearest(digits, exponent - kDigits + 1); }

  void Add(uint64_t amount) {
    digits += amount;
    if (digits < kPowersOfTen[kDigits]) return;
    digits = kPowersOfTen[kDigits - 1];
    ++exponent;
  }

  void Truncate(int kept) { digits -= digits % kPowersOfTen[kDigits - std::max(kept, 0)]; }

  void Round(int kept) {
    if (kept >= kDigits) return;
    if (kept >= 0) {
      const int before = exponent;
      Add(5 * kPowersOfTen[kDigits - 1 - kept]);
      kept += exponent - before;
    }
    Truncate(kept);
  }

  // The digit that counts 10^place.
  char At(int place) const {
    const int from_right = place - exponent + kDigits - 1;
    if (from_right < 0 || from_right >= kDigits) return '0';
    return static_cast<char>('0' + digits / kPowersOfTen[from_right] % 10);
  }
};

// Right to within a few units of the last digit.
Decimal Estimate(double magnitude) {
  if (magnitude == 0) return {};
  int binary_exponent = 0;
  std::frexp(magnitude, &binary_exponent);
  int exponent = static_cast<int>(binary_exponent * .301029995664);

  // Extreme values are scaled in two steps, lest the factor overflow.
  const int first_step = std::abs(exponent) > 150 ? exponent / 2 : 0;
  const double halfway = magnitude * RoughPowerOfTen(-first_step);
  const auto scaled = [&] { return halfway * RoughPowerOfTen(first_step - exponent); };
  while (scaled() < 1) --exponent;
  while (scaled() >= 10) ++exponent;

  Decimal estimate{.exponent = exponent};
  double rest = scaled();
  for (int i = 0; i < kDigits; ++i) {
    const int digit = static_cast<int>(rest);
    estimate.digits = estimate.digits * 10 + digit;
    rest = (rest - digit) * 10;
  }
  return estimate;
}

// Brings an estimate closer to `magnitude`, of which `wanted` digits are to be shown.
Decimal FindDigits(Decimal estimate, double magnitude, int wanted) {
  if (wanted >= kReliableDigits) {
    Decimal shorter = estimate;
    shorter.Truncate(kReliableDigits);
    if (shorter.value() == magnitude) return shorter;
    shorter.Add(kPowersOfTen[kDigits - kReliableDigits]);
    if (shorter.value() == magnitude) return shorter;
  }
  constexpr int kMostNudges = 10;
  for (int nudges = 0; nudges < kMostNudges; ++nudges) {
    const double value = estimate.value();
    if (value == magnitude) break;
    if (value < magnitude) {
      estimate.Add(1);
    } else {
      --estimate.digits;
    }
  }
  return estimate;
}

// The digits of the places from `first` down to `units`, and then `decimals` more.
void AppendPlaces(const Decimal& number, int first, int units, int decimals, bool keep_point,
                  std::string& out) {
  for (int place = first; place >= units; --place) out += number.At(place);
  if (decimals > 0 || keep_point) out += '.';
  for (int i = 1; i <= decimals; ++i) out += number.At(units - i);
}

// `%.2f` of an everyday number that is nowhere near a tie: all ways of rounding agree on it.
bool AppendClearCutFixed(double magnitude, int decimals, std::string& out) {
  constexpr int kMostDigits = 12;
  if (decimals < 1 || decimals > kMostDigits) return false;
  const double scaled = magnitude * static_cast<double>(kPowersOfTen[decimals]);
  if (scaled >= static_cast<double>(kPowersOfTen[kMostDigits])) return false;
  auto units = static_cast<int64_t>(scaled);
  const double fraction = scaled - static_cast<double>(units);
  if (std::abs(fraction - 0.5) < 0.01) return false;
  units += fraction > 0.5 ? 1 : 0;

  char text[kMostDigits + 3];
  char* first = std::end(text);
  for (int place = -decimals; place <= 0 || units > 0; ++place, units /= 10) {
    if (place == 0) *--first = '.';
    *--first = static_cast<char>('0' + units % 10);
  }
  out.append(first, std::end(text) - first);
  return true;
}

void AppendFixed(double magnitude, const FloatStyle& style, std::string& out) {
  if (AppendClearCutFixed(magnitude, style.precision, out)) return;
  Decimal number = Estimate(magnitude);
  number = FindDigits(number, magnitude, number.exponent + 1 + style.precision);
  number.Round(number.exponent + 1 + style.precision);
  AppendPlaces(number, std::max(number.exponent, 0), 0, style.precision, style.keep_point, out);
}

// The verbs e and g, whose precision counts from the first digit.
void AppendSignificant(double magnitude, const FloatStyle& style, std::string& out) {
  const bool general = style.verb == 'g' || style.verb == 'G';
  const int wanted = general ? std::max(style.precision, 1) : style.precision + 1;
  Decimal number = FindDigits(Estimate(magnitude), magnitude, wanted);
  number.Round(wanted);

  const int exponent = number.exponent;
  const bool plain = general && exponent >= -4 && exponent < wanted;
  const int units = plain ? 0 : exponent;
  int decimals = wanted - 1 - (exponent - units);
  if (general && !style.keep_point) {
    while (decimals > 0 && number.At(units - decimals) == '0') --decimals;
  }
  AppendPlaces(number, std::max(exponent, units), units, decimals, style.keep_point, out);
  if (plain) return;

  out += style.verb < 'a' ? 'E' : 'e';
  out += exponent < 0 ? '-' : '+';
  if (std::abs(exponent) < 10) out += '0';
  out += std::to_string(std::abs(exponent));
}

}  // namespace

void AppendFloat(double value, std::string& out) {
  if (std::isnan(value)) {  // Its sign depends on the processor, so it is not shown.
    out += "nan";
    return;
  }
  char buffer[32];
  const char* end =
      std::to_chars(buffer, std::end(buffer), value, std::chars_format::general, kReliableDigits)
          .ptr;
  const std::string_view text(buffer, end - buffer);
  out += text;
  if (text.find_first_of(".e") == std::string_view::npos && text != "inf") out += ".0";
}

void AppendFloat(double value, const FloatStyle& style, std::string& out) {
  const bool capitals = style.verb < 'a';
  if (value < 0) out += '-';
  if (std::isnan(value)) {
    out += capitals ? "NAN" : "nan";
  } else if (std::isinf(value)) {
    out += capitals ? "INF" : "inf";
  } else if (style.verb == 'f') {
    AppendFixed(std::abs(value), style, out);
  } else {
    AppendSignificant(std::abs(value), style, out);
  }
}

}  // namespace szl
