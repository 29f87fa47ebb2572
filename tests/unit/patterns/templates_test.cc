#include "patterns/templates.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

namespace szl::patterns {
namespace {

using Messages = std::vector<std::string>;
using Counts = std::map<std::string, int>;

Counts CountByTemplate(const Messages& messages, size_t sample_tokens = Templates::kSampleTokens) {
  Masker masker;
  const MaskSource masks = [&](const auto& visit) {
    for (const std::string& message : messages) visit(masker.Mask(message));
    return Status();
  };
  Result<Templates> templates = Templates::Find(masks, sample_tokens);
  Counts counts;
  for (const std::string& message : messages)
    ++counts[std::string(templates->Of(masker.Mask(message)))];
  return counts;
}

Messages Each(std::string_view format, const Messages& words) {
  Messages messages;
  for (const std::string& word : words) messages.push_back(fmt::format(fmt::runtime(format), word));
  return messages;
}

Messages operator+(Messages first, const Messages& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// A different word of letters for each number.
std::string Name(int number) {
  std::string name = "x";
  for (; number > 0; number /= 10) name += static_cast<char>('q' + number % 10);
  return name;
}

const Messages kNames = {"ann", "bob", "cy", "dora", "eve"};

TEST(Templates, JoinsFiveWordsInOnePlace) {
  EXPECT_EQ(CountByTemplate(Each("Welcome, {}!", kNames)), (Counts{{"Welcome, <*>!", 5}}));
}

TEST(Templates, KeepsFourWordsApart) {
  EXPECT_EQ(CountByTemplate(Each("Cannot {} the file", {"open", "read", "write", "close"})).size(),
            4);
}

TEST(Templates, KeepsEventsApart) {
  const Messages events = {"started", "failed", "queued", "finished", "retried", "cancelled"};
  EXPECT_EQ(CountByTemplate(Each("Job 7 {}", events)).size(), 6);
}

TEST(Templates, JoinsThreeWordsAfterALabel) {
  EXPECT_EQ(CountByTemplate(Each("bye to user {}", {"ann", "bob", "cy"}) + Messages{"new user 42"}),
            (Counts{{"bye to user <*>", 3}, {"new user <*>", 1}}));
}

TEST(Templates, TakesAWordInThePlaceOfAValue) {
  EXPECT_EQ(CountByTemplate({"Invalid user u42", "Invalid user ann", "Invalid user group staff"}),
            (Counts{{"Invalid user <*>", 2}, {"Invalid user group staff", 1}}));
}

TEST(Templates, DoesNotTakeMostWordsForValues) {
  EXPECT_EQ(CountByTemplate({"10 to 20", "Failed to connect"}).size(), 2);
}

TEST(Templates, JoinsAWordBesideAValue) {
  EXPECT_EQ(CountByTemplate(Each("Lost {} 10.0.0.1 again", kNames + Messages{"u42"})),
            (Counts{{"Lost <*> <*> again", 6}}));
}

TEST(Templates, ShowsAValueThatNeverVaries) {
  EXPECT_EQ(CountByTemplate(
                {"eth0 up: mode=fast for 5 KB in 2 ms", "eth1 up: mode=fast for 7 MB in 3 ms"}),
            (Counts{{"<*> up: mode=fast for <*> in <*> ms", 2}}));
}

TEST(Templates, TakesHexOfLettersAloneForAValue) {
  EXPECT_EQ(CountByTemplate({"read 0a ff 3c", "read 0a 3c", "read ffffffff"}),
            (Counts{{"read <*>", 3}}));
}

TEST(Templates, TellsHostsFromEventsAtTheStart) {
  EXPECT_EQ(
      CountByTemplate({"a.test:80 is up", "db.b.test is up", "user.login ok", "user.logout ok"}),
      (Counts{{"<*> is up", 2}, {"user.login ok", 1}, {"user.logout ok", 1}}));
}

TEST(Templates, TakesAnEmptyValueForOne) {
  EXPECT_EQ(CountByTemplate({"login user= from ()", "login user=ann from (a.test)"}),
            (Counts{{"login user=<*> from (<*>)", 2}}));
}

TEST(Templates, NeverJoinsTheNamesOfSql) {
  EXPECT_EQ(CountByTemplate(Each("SELECT a FROM {} WHERE id = 1", kNames)).size(), 5);
  EXPECT_EQ(
      CountByTemplate({"SELECT a\n  FROM t WHERE b IN (1, 2)", "SELECT a FROM t WHERE b IN (3)"}),
      (Counts{{"SELECT a FROM t WHERE b IN (<*>)", 2}}));
}

TEST(Templates, JoinsWordsThatChangeTogether) {
  Messages messages;
  for (int i = 0; i < 15; ++i)
    messages.push_back(fmt::format("Gave {} a copy of {}", Name(i), Name(100 + i)));
  EXPECT_EQ(CountByTemplate(messages), (Counts{{"Gave <*> a copy of <*>", 15}}));
}

TEST(Templates, FindsRareKindsBesideOneThatOverflowsTheSample) {
  Messages messages = Each("Welcome, {}!", kNames) + Messages{"Bye"};
  for (int i = 0; i < 3000; ++i) messages.push_back("No such item " + Name(i));
  EXPECT_EQ(CountByTemplate(messages, /*sample_tokens=*/200),
            (Counts{{"Bye", 1}, {"No such item <*>", 3000}, {"Welcome, <*>!", 5}}));
}

TEST(Templates, DependsOnNeitherOrderNorRepetition) {
  const Messages words = kNames + Messages{"7", "eth0", "=", "(", ")", "failed", "ms", ":", "  "};
  std::mt19937 random(1);
  for (const size_t sample_tokens : {size_t{300}, Templates::kSampleTokens}) {
    Messages messages(1000);
    for (std::string& message : messages) {
      for (size_t size = random() % 5; size > 0; --size)
        message += words[random() % words.size()] + " ";
    }
    Counts expected = CountByTemplate(messages, sample_tokens);
    for (auto& [text, count] : expected) count *= 2;
    messages = messages + messages;
    std::ranges::shuffle(messages, random);
    EXPECT_EQ(CountByTemplate(messages, sample_tokens), expected);
  }
}

TEST(TemplateTest, FindsTheMessagesThatWereCounted) {
  const Messages messages = Each("Lost {} 10.0.0.1 again", kNames + Messages{"u42"}) +
                            Each("Job 7 {}", {"started", "failed"}) +
                            Messages{"link eth0 up", "sent 5 KB", "sent 2 MB",         "user= ()",
                                     "12",           "",          "Bye\n\tat Main.run"};
  for (const auto& [text, count] : CountByTemplate(messages)) {
    TemplateTest test(text);
    EXPECT_EQ(
        std::ranges::count_if(messages, [&](const auto& message) { return test.Fits(message); }),
        count)
        << text;
  }
}

TEST(TemplateTest, HoldsToAValueThatIsSpeltOut) {
  EXPECT_FALSE(TemplateTest("link eth0 up").Fits("link eth1 up"));
  EXPECT_TRUE(TemplateTest("link <*> up").Fits("link eth1 up"));
}

}  // namespace
}  // namespace szl::patterns
