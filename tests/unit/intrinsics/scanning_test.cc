// The vector scans against the portable ones, and the simple matcher against PCRE2.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "intrinsics/regex/pcre_pattern.h"
#include "intrinsics/regex/simple_pattern.h"
#include "intrinsics/text/character_set.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

using Choices = std::vector<std::string_view>;

class Scanning : public testing::Test {
 protected:
  size_t Below(size_t bound) { return random_() % bound; }
  std::string_view Pick(const Choices& choices) { return choices[Below(choices.size())]; }

  // Long runs are likely, so that they cross the edges of blocks.
  std::string Text(size_t most_runs) {
    static const Choices kCharacters = {"a", "b",  "a",  "1", " ", "-", "]",
                                        ".", "\n", "\v", "_", "é", "€", "\x7F"};
    std::string text;
    for (size_t runs = Below(most_runs + 1); runs > 0; --runs) {
      const std::string_view character = Pick(kCharacters);
      for (size_t n = Below(8) == 0 ? Below(70) : 1 + Below(2); n > 0; --n) text += character;
    }
    return text;
  }

  std::string Sequence(int depth) {
    static const Choices kAtoms = {"a",      "b",      "1",    " ",    "é",     ".",
                                   "\\.",    "\\n",    "\\d",  "\\D",  "\\s",   "\\S",
                                   "\\w",    "\\W",    "[ab]", "[^a]", "[a-]",  "[ -a]",
                                   "[^\\]]", "[^\\S]", "]",    "-",    "[\\d.]"};
    static const Choices kRepeats = {"",  "",  "",    "",     "",      "*",  "+",
                                     "+", "?", "{2}", "{2,}", "{0,3}", "*?", "+?"};
    std::string pattern;
    for (size_t items = Below(4); items > 0; --items) {
      if (depth < 2 && Below(4) == 0) {
        pattern += std::string(Pick({"(", "(", "(?:"})) + Sequence(depth + 1) + ")";
      } else {
        pattern += std::string(Pick(kAtoms)) + std::string(Pick(kRepeats));
      }
    }
    return pattern;
  }

  // Mostly not valid, and otherwise odd.
  std::string Noise() {
    constexpr std::string_view kMarks = "ab1d,-:.=^$*+?|(){}[][]\\\\";
    std::string pattern;
    for (size_t n = 1 + Below(7); n > 0; --n) pattern += kMarks[Below(kMarks.size())];
    return pattern;
  }

  // Returns how many of the texts matched.
  int ExpectAgreement(const std::string& pattern, const SimplePattern& simple) {
    Result<PcrePattern> pcre = PcrePattern::Compile(pattern);
    EXPECT_TRUE(pcre.ok()) << pattern;
    if (!pcre.ok()) return 0;
    int matches = 0;
    for (int i = 0; i < 20; ++i) {
      const std::string text = Text(8);
      std::vector<std::string_view> wanted(pcre->groups() + 1);
      wanted.resize(pcre->Search(text, IsPlainAscii(text), wanted));
      std::vector<std::string_view> found(simple.groups.size() + 1);
      if (simple.has_choices) {
        const std::optional<bool> is_match = simple.SearchBriefly(text, found);
        if (!is_match) continue;
        if (!*is_match) found.clear();
        EXPECT_EQ(Offsets(text, found), Offsets(text, wanted)) << pattern << " on " << text;
        matches += *is_match ? 1 : 0;
        continue;
      }
      if (!simple.Search(text, found)) found.clear();
      EXPECT_EQ(Offsets(text, found), Offsets(text, wanted)) << pattern << " on " << text;
      found.resize(simple.groups.size() + 1);
      if (!simple.Search(text, found, simd::Level::kBaseline)) found.clear();
      EXPECT_EQ(Offsets(text, found), Offsets(text, wanted)) << pattern << " on " << text;
      matches += found.empty() ? 0 : 1;
    }
    return matches;
  }

 private:
  static std::vector<size_t> Offsets(std::string_view text, const Choices& groups) {
    std::vector<size_t> offsets;
    for (const std::string_view group : groups) {
      offsets.push_back(group.data() - text.data());
      offsets.push_back(group.size());
    }
    return offsets;
  }

  std::mt19937_64 random_{1};  // NOLINT(cert-msc51-cpp)
};

uint64_t PlainMembers(const CharacterSet& set, std::string_view text) {
  uint64_t members = 0;
  for (size_t i = 0; i < std::min<size_t>(text.size(), 64); ++i) {
    members |= uint64_t{set.Contains(text[i])} << i;
  }
  return members;
}

TEST_F(Scanning, VectorsAgreeWithPlainCode) {
  for (int round = 0; round < 20'000; ++round) {
    CharacterSet set;
    for (size_t n = Below(4); n > 0; --n) {
      set.AddRange(static_cast<char>(Below(128)), static_cast<char>(Below(128)));
    }
    if (Below(2) == 0) set = ~set;
    const std::string text = Text(10);
    ASSERT_EQ(set.Members(text), PlainMembers(set, text));

    Choices wanted;
    for (size_t i = 0; i < text.size(); ++i) {
      const size_t start = i;
      while (i < text.size() && set.Contains(text[i])) ++i;
      if (i > start) wanted.emplace_back(&text[start], i - start);
    }
    Choices runs;
    set.ForEachRun(text, [&](std::string_view run) { return !runs.emplace_back(run).empty(); });
    ASSERT_EQ(runs, wanted);
  }
}

TEST(CharacterSet, ReadsNothingFromTheNextPage) {
  const size_t page = getpagesize();
  auto* memory = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::fill_n(memory, page, 'a');
  ASSERT_EQ(mprotect(memory + page, page, PROT_NONE), 0);
  const CharacterSet letters("az");
  for (size_t gap = 0; gap < 70; ++gap) {
    for (size_t size = 0; size < 70; ++size) {
      const std::string_view text(memory + page - gap - size, size);
      ASSERT_EQ(letters.Members(text), PlainMembers(letters, text));
    }
  }
  munmap(memory, 2 * page);
}

TEST_F(Scanning, SimplePatternsAgreeWithPcre) {
  int matches = 0;
  for (int round = 0; round < 10'000 && !HasFailure(); ++round) {
    const std::string pattern =
        (Below(4) == 0 ? "^" : "") + Sequence(0) + Sequence(0) + (Below(4) == 0 ? "$" : "");
    if (const auto simple = SimplePattern::Parse(pattern)) {
      matches += ExpectAgreement(pattern, *simple);
    }
  }
  EXPECT_GT(matches, 20'000);
}

TEST_F(Scanning, PatternsWithChoicesAgreeWithPcre) {
  const Choices runs = {".*", ".*?", ".+", "(.+?)", "(\\S*)", "\\w+?", "[ab ]{1,4}", "\\D*?"};
  const Choices literals = {"a", " ", "1", "é", "aa", "\\n"};
  int matches = 0;
  for (int round = 0; round < 5'000 && !HasFailure(); ++round) {
    std::string pattern = Below(2) == 0 ? "^" : "";
    for (size_t steps = 1 + Below(3); steps > 0; --steps)
      pattern += std::string(Pick(runs)) + std::string(Pick(literals));
    pattern += Sequence(1) + (Below(4) == 0 ? "$" : "");
    const auto simple = SimplePattern::Parse(pattern, /*allows_choices=*/true);
    if (simple && simple->has_choices) matches += ExpectAgreement(pattern, *simple);
  }
  EXPECT_GT(matches, 2'000);
}

TEST_F(Scanning, OddPatternsAreRefusedOrAgreeWithPcre) {
  for (int round = 0; round < 20'000 && !HasFailure(); ++round) {
    const std::string pattern = Noise();
    if (const auto simple = SimplePattern::Parse(pattern)) ExpectAgreement(pattern, *simple);
  }
}

TEST(SimplePattern, TakesEverydayPatternsAndNoneThatBacktracks) {
  for (const char* pattern : {R"re(^(\S+) \S+ \[([^\]]*)\] "([^"]*)" (\d{3}))re", "[a-z]+",
                              R"(\d+\.\d+)", "user=(.*)$", "ERROR"}) {
    EXPECT_TRUE(SimplePattern::Parse(pattern)) << pattern;
  }
  for (const char* pattern : {".*x", R"(\w+\d)", "a|b", "(ab)+", "a+?", R"(\bx)"}) {
    EXPECT_FALSE(SimplePattern::Parse(pattern)) << pattern;
  }
}

}  // namespace
}  // namespace szl
