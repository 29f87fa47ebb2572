// Each short cut for numbers against the plain way of reading the same text.
#include <gtest/gtest.h>

#include <charconv>
#include <random>
#include <regex>
#include <string>
#include <string_view>

#include "codec/decimal.h"
#include "codec/json/document.h"
#include "codec/json/scalar.h"
#include "simd/bytes16.h"
#include "simd/short_numbers.h"

namespace szl {
namespace {

constexpr int kTrials = 200'000;

std::string NearlyANumber(std::mt19937& random) {
  constexpr std::string_view kLetters = "00112345678901234567890123456789--..eE+,}/:\xB0";
  std::string text(random() % 22, ' ');
  for (char& c : text) c = kLetters[random() % kLetters.size()];
  return text;
}

TEST(PlainDecimal, AgreesWithFromChars) {
  std::mt19937 random(1);
  for (int i = 0; i < kTrials; ++i) {
    const std::string text = NearlyANumber(random);
    int64_t wanted = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), wanted);
    const bool is_plain = error == std::errc() && end == text.data() + text.size() &&
                          text.size() - text.starts_with('-') <= kMaxPlainDigits;
    uint64_t word = 0;
    ASSERT_EQ(ReadPlainDecimal(text, word), is_plain) << text;
    ASSERT_EQ(static_cast<int64_t>(word), is_plain ? wanted : 0) << text;
  }
}

TEST(ShortNumbers, AgreeWithFromChars) {
  std::mt19937 random(3);
  for (int i = 0; i < kTrials; ++i) {
    const std::string padded = NearlyANumber(random) + "1.2.3.4.5";
    const std::string_view text(padded.data(), padded.size() - 9);
    const auto digits = std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; });
    int64_t whole = 0;
    const bool is_int = std::from_chars(text.begin(), text.end(), whole).ptr == text.end();
    uint64_t word = 0;
    ASSERT_EQ(simd::ReadShortInt(text, word), is_int && digits >= 1 && digits <= 16) << text;
    ASSERT_TRUE(!is_int || digits < 1 || digits > 16 || static_cast<int64_t>(word) == whole)
        << text;

    double real = 0;
    const bool is_short =
        std::from_chars(text.begin(), text.end(), real, std::chars_format::fixed).ptr ==
            text.end() &&
        digits >= 1 && digits <= 15;
    ASSERT_EQ(simd::ReadShortDecimal(text, word), is_short) << text;
    ASSERT_TRUE(!is_short || word == std::bit_cast<uint64_t>(real)) << text;
  }
}

TEST(JsonNumber, AgreesWithTheGrammarAtEveryVectorWidth) {
  const std::regex grammar(R"(\s*-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?\s*)");
  std::mt19937 random(2);
  JsonDocument document;
  Cause cause;
  for (int i = 0; i < kTrials; ++i) {
    const std::string text = NearlyANumber(random);
    const bool is_number = std::regex_match(text, grammar);
    for (const simd::Level level :
         {simd::Level::kBaseline, std::min(simd::Level::kAvx2, simd::kLevel), simd::kLevel}) {
      ASSERT_EQ(document.Parse(text, cause, level), is_number) << text;
    }
  }
}

TEST(Matches16, GivesEachLaneItsBit) {
  using Block [[gnu::vector_size(16)]] = int8_t;
  for (uint32_t bits = 0; bits < 1 << 16; ++bits) {
    Block block = {};
    for (int lane = 0; lane < 16; ++lane) block[lane] = static_cast<int8_t>(bits >> lane & 1);
    ASSERT_EQ(simd::Matches16(block != 0).Bits(), bits);
  }
}

}  // namespace
}  // namespace szl
