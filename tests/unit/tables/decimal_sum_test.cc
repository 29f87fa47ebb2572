#include "tables/states/decimal_sum.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <random>
#include <string>
#include <vector>

namespace szl {
namespace {

class Sum {
 public:
  Sum() = default;
  Sum(const Sum&) = delete;
  ~Sum() { view().Release(); }

  DecimalSum view() { return DecimalSum(&word_); }

  void Merge(Sum& other) {
    std::string state;
    SzlEncoder out(state);
    other.view().Flush(out);
    SzlDecoder in(state);
    view().Merge(in);
    EXPECT_TRUE(in.Finish().ok());
  }

 private:
  uint64_t word_ = 0;
};

struct Answers {
  std::string total;
  double mean;

  bool operator==(const Answers&) const = default;
};

// Also checks that other orders and merges agree.
Answers AnswersOf(std::vector<Number> terms) {
  std::mt19937 random(terms.size());
  std::vector<Answers> answers;
  for (size_t shards = 1; shards <= 6; ++shards) {
    std::vector<Sum> sums(shards);
    for (const Number term : terms) sums[random() % shards].view().Add(term);
    for (size_t i = 1; i < shards; ++i) sums[0].Merge(sums[i]);
    answers.push_back({.mean = sums[0].view().Mean(terms.size())});
    AppendNumber(sums[0].view().Total(), answers.back().total);
    EXPECT_EQ(answers.back().total, answers[0].total);
    EXPECT_EQ(answers.back().mean, answers[0].mean);
    std::ranges::shuffle(terms, random);
  }
  return answers[0];
}

Answers AnswersOfFloats(const std::vector<double>& terms) {
  std::vector<Number> numbers;
  for (const double term : terms) numbers.push_back(Number::Float(term));
  return AnswersOf(numbers);
}

TEST(DecimalSum, AddsShortDecimalsAsTheyAreWritten) {
  EXPECT_EQ(AnswersOfFloats({0.1, 0.2}), (Answers{"0.3", 0.15}));
  EXPECT_EQ(AnswersOfFloats({0.1, 0.2, -0.3}), (Answers{"0", 0}));
  EXPECT_EQ(AnswersOfFloats({1.1, 2.2, 7}).total, "10.3");
  EXPECT_EQ(AnswersOfFloats({1e14, 1e-9, -1e14}).total, "1e-09");
  EXPECT_EQ(AnswersOfFloats({1e14, -1e-9, -1e14}).total, "-1e-09");
}

TEST(DecimalSum, AddsOtherFloatsExactlyAndRoundsOnce) {
  EXPECT_EQ(AnswersOfFloats({1e100, 1, 1e-100, -1e100, -1}).total, "1e-100");
  EXPECT_EQ(AnswersOfFloats({1, 0x1p-53}).total, "1");
  EXPECT_EQ(AnswersOfFloats({1, 0x1p-53, 5e-324}).total, "1.0000000000000002");
  EXPECT_EQ(AnswersOfFloats({DBL_MAX, DBL_MAX, 0.1, -DBL_MAX, -DBL_MAX}).total, "0.1");
  EXPECT_EQ(AnswersOfFloats({DBL_MAX, DBL_MAX}).total, "inf");
}

TEST(DecimalSum, NeverWraps) {
  const Number most = Number::Int(INT64_MAX);
  EXPECT_EQ(AnswersOf({most, most, Number::Int(3)}).total, "18446744073709551617");
  EXPECT_EQ(AnswersOf({most, most}).mean, 0x1p63);
  const Number huge = *Number::Whole((Int128{1} << 125) + 1);
  const Number opposite = *Number::Whole(-(Int128{1} << 125));
  EXPECT_EQ(AnswersOf({huge, huge, huge, opposite, opposite, opposite}).total, "3");
}

// The expected total is written out from whole units, and read back by the C library.
TEST(DecimalSum, AgreesWithArithmeticInWholeUnits) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Number> terms(1 + random() % 40);
    Int128 billionths = 0;
    for (Number& term : terms) {
      const int scale = static_cast<int>(random() % 10);
      const auto limit = static_cast<int64_t>(std::pow(10, 1 + random() % (trial % 15 + 1)));
      const int64_t units = static_cast<int64_t>(random() % (2 * limit - 1)) - limit + 1;
      term = Number::Float(std::stod(fmt::format("{}e-{}", units, scale)));
      billionths += Int128{units} * static_cast<int64_t>(std::pow(10, 9 - scale));
    }
    EXPECT_EQ(std::stod(AnswersOf(terms).total), std::stod(fmt::format("{}e-9", billionths)));
  }
}

}  // namespace
}  // namespace szl
