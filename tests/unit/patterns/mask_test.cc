#include "patterns/mask.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace szl::patterns {
namespace {

std::string MaskOf(std::string_view text) { return std::string(Masker().Mask(text)); }

TEST(Mask, HidesWordsWithDigits) {
  EXPECT_EQ(MaskOf("Received block blk_-42 of size 67108864 from /10.251.43.210"),
            "Received block <*> of size <*> from <*>");
  EXPECT_EQ(MaskOf("took 1.5ms (limit=20%)."), "took <*> (limit=<*>).");
}

TEST(Mask, KeepsANameWithOneDigit) { EXPECT_EQ(MaskOf("ssh2 on eth0"), "ssh2 on eth0"); }

TEST(Mask, HidesPathsAndAddresses) {
  EXPECT_EQ(MaskOf("open /etc/hosts: denied"), "open <*>: denied");
  EXPECT_EQ(MaskOf(R"(open C:\Users\ann failed)"), "open <*> failed");
  EXPECT_EQ(MaskOf("got https://shop.test/cart?id=a&b=c, twice"), "got <*>, twice");
  EXPECT_EQ(MaskOf("mail to <ann@shop.test>"), "mail to <<*>>");
  EXPECT_EQ(MaskOf("I/O error on read/write"), "I/O error on read/write");
}

TEST(Mask, HidesTheLettersOfHexAddresses) {
  EXPECT_EQ(MaskOf("mac:aa:bb:c0:dd:ee:ff up"), "mac:<*> up");
  EXPECT_EQ(MaskOf("from fe80::abcd:ef port 22"), "from <*> port <*>");
  EXPECT_EQ(MaskOf("fd:3 closed"), "fd:<*> closed");
}

TEST(Mask, HidesQuotedTextButNotApostrophes) {
  EXPECT_EQ(MaskOf("can't find 'ann's cart' in users' table"), "can't find <*> in users' table");
  EXPECT_EQ(MaskOf("name = 'o''neil' and 'open"), "name = <*> and 'open");
}

TEST(Mask, MakesOneWildcardOfARun) {
  EXPECT_EQ(MaskOf("at 2025-03-14 09:26:53, ids [1, 2, 3]"), "at <*>, ids [<*>]");
  EXPECT_EQ(MaskOf("VALUES (1, 'a'), (2, 'b');"), "VALUES (<*>);");
}

TEST(Mask, StopsAtALinesEndExceptInSql) {
  EXPECT_EQ(MaskOf("\n job 7 failed\r\n\tat Main.run"), "job <*> failed");
  EXPECT_EQ(MaskOf("SELECT a\nFROM t\nWHERE b = 7"), "SELECT a\nFROM t\nWHERE b = <*>");
}

TEST(Mask, FindsNumbersInTextWithoutSpaces) { EXPECT_EQ(MaskOf("用户123登录"), "用户<*>登录"); }

TEST(Mask, CutsALongMaskBetweenCharacters) {
  std::string text;
  while (text.size() < 2 * kLongestMask) text += "語";
  EXPECT_EQ(MaskOf(text), text.substr(0, kLongestMask / 3 * 3));
}

// Text is searched and copied in vectors, so where it starts must not matter.
TEST(Mask, IsTheSameAfterAnyLengthOfPlainText) {
  constexpr std::string_view kAlphabet = "aef12 /:.'@\\,()";
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    std::string text = "x ";
    for (size_t size = random() % 40; size > 0; --size)
      text += kAlphabet[random() % kAlphabet.size()];
    const std::string before(random() % 140, 'x');
    ASSERT_EQ(MaskOf(before + text), before + MaskOf(text)) << text;
  }
}

}  // namespace
}  // namespace szl::patterns
