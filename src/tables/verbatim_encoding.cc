// Numbers and times start with their class and their value, and the text after that only breaks
// ties. A plainly written int needs no text. All other text is written as bytes are.
#include "tables/verbatim_encoding.h"

#include <fmt/format.h>

#include "codec/natural_order.h"
#include "tables/number_encoding.h"

namespace szl {
namespace {

bool NeedsTextClass(std::string_view text) {
  return text.empty() || static_cast<uint8_t>(text[0]) <= kTextClass;
}

NumberSpelling SpellingOfNumber(Number value, std::string_view text) {
  if (!value.is_whole()) value = value.Canonical();
  if (!IsSmallWhole(value)) return kAfterPlain;
  const fmt::format_int plain(value.as_int());
  const int order = text.compare({plain.data(), plain.size()});
  if (order == 0) return kPlain;
  return order < 0 ? kBeforePlain : kAfterPlain;
}

// Removes the next byte if it is from 0 to 2, as classes and spellings are.
std::optional<char> TakeMark(SzlDecoder& in) {
  if (in.rest().empty() || static_cast<uint8_t>(in.rest()[0]) > kTextClass) return std::nullopt;
  const char mark = in.rest()[0];
  in = SzlDecoder(in.rest().substr(1));
  return mark;
}

// Reads all that precedes the text. Returns the value of a plainly written int, which has no text.
std::optional<int64_t> TakeRank(SzlDecoder& in) {
  const std::optional<char> text_class = TakeMark(in);
  if (text_class == kTimeClass) GetNumber(in);
  if (text_class != kNumberClass) return std::nullopt;
  const Number value = GetNumber(in);
  const std::optional<char> spelling = TakeMark(in);
  if (!spelling || (spelling == kPlain && !IsSmallWhole(value))) in.Fail();
  return spelling == kPlain ? std::optional(value.as_int()) : std::nullopt;
}

}  // namespace

bool IsSurelyEncodedAsBytes(std::string_view verbatim) {
  return !NeedsTextClass(verbatim) && !MayBeNumberOrTime(verbatim);
}

std::optional<Packed> PackDigits(std::string_view verbatim) {
  constexpr size_t kMostDigits = 18;
  if (verbatim.size() - 1 >= kMostDigits || (verbatim[0] == '0' && verbatim.size() > 1))
    return std::nullopt;
  int64_t value = 0;
  for (const char c : verbatim) {
    if (c < '0' || c > '9') return std::nullopt;
    value = 10 * value + (c - '0');
  }
  const Packed number = PackSmallWhole(Number::Int(value));
  return Packed{kNumberClass | (number.bits | __uint128_t{kPlain} << 8 * number.size) << 8,
                number.size + 2};
}

bool IsEncodedPlainText(std::string_view encoded) {
  return !encoded.empty() && static_cast<uint8_t>(encoded[0]) >= kTextClass;
}

void SkipVerbatim(SzlDecoder& in) {
  std::string_view rest = in.rest();
  std::string_view text;
  if (int64_t value = 0; TakePlainText(rest, text) || TakePlainInt(rest, value)) {
    in = SzlDecoder(rest);
  } else if (!TakeRank(in)) {
    in.GetEncoded({SzlType::Kind::kBytes});
  }
}

}  // namespace szl

namespace sawzall {

void SzlEncoder::PutVerbatim(std::string_view text) {
  using enum szl::NaturalRank::Class;
  if (const std::optional<szl::Packed> digits = szl::PackDigits(text))
    return digits->AppendTo(out_);

  const szl::NaturalRank rank = szl::NaturalRankOf(text);
  if (rank.text_class != kText) {
    out_ += static_cast<char>(rank.text_class == kNumber ? szl::kNumberClass : szl::kTimeClass);
    szl::PutNumber(rank.value, *this);
  } else if (szl::NeedsTextClass(text)) {
    out_ += static_cast<char>(szl::kTextClass);
  }
  if (rank.text_class == kNumber) {
    out_ += static_cast<char>(szl::SpellingOfNumber(rank.value, text));
    if (out_.back() == szl::kPlain) return;
  }
  PutBytes(text);
}

std::string_view SzlDecoder::GetVerbatim(std::string& scratch) {
  if (const std::optional<int64_t> plain = szl::TakeRank(*this); plain && ok_) {
    const fmt::format_int digits(*plain);
    return scratch.assign(digits.data(), digits.size());
  }
  const SzlDecoder start = *this;
  const std::string_view escaped = GetString();
  if (escaped.find(szl::kEscape) == std::string_view::npos) return escaped;
  *this = start;
  return scratch = GetBytes();
}

}  // namespace sawzall
