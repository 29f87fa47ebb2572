// The sniffer against a table of labelled files. The labels are a model's.
#include "formats/inference/sniffer.h"

#include <gtest/gtest.h>

namespace szl {
namespace {

struct LabelledFile {
  std::string_view what;
  std::string_view format;
  std::string text;
  std::string_view path = "file";
};

std::string Repeated(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

const std::string kHit = R"(192.0.2.1 - - [14/Mar/2025:08:14:01 +0000] "GET /a,b HTTP/1.1" 200 6)";

std::vector<LabelledFile> LabelledFiles() {
  return {
      {"CommonLog", "combined", kHit + '\n'},
      {"CombinedLog", "combined", kHit + " \"-\" \"curl/8.0 (x, y)\"\n"},
      {"NginxMain", "combined", kHit + " \"-\" \"curl\" \"198.51.100.1, 10.0.0.1\"\n"},
      {"VhostCombined", "combined", "shop.example:443 " + kHit + '\n'},
      {"ForwardedList", "combined", "198.51.100.1, " + kHit + '\n'},
      {"AccessLogBelowBanner", "combined", "starting nginx\n" + Repeated(kHit + '\n', 3)},
      {"AccessLogInSyslog", "syslog", "Mar 14 08:14:01 web1 nginx: " + kHit + '\n'},
      {"Alb", "alb",
       "h2 2025-03-14T08:14:01.1Z app/lb/1 192.0.2.1:1 10.0.0.1:80 0.001 0.020 0.000 200 200 9 5 "
       "\"GET https://a.example:443/ HTTP/2.0\" \"curl\" - -\n"},

      {"JsonLines", "json", "{\"a\":1}\n{\"a\":2}\n"},
      {"JsonIndented", "json", "{\n  \"a\": 1\n}\n"},
      {"JsonArray", "json", "[\n  {\"a\": 1},\n  {\"a\": 2}\n]\n"},
      {"JsonWithSpaces", "json", "{ \"a\": 1, \"b\": 2 }\n{ \"a\": 2, \"b\": 3 }\n"},
      {"JsonWithStackTrace", "json",
       "boot\n" + Repeated("{\"a\":1}\n", 2) + Repeated("  at f\n", 9)},
      {"JsonBelowLongBanner", "json", Repeated("loading\n", 120) + Repeated("{\"a\":1}\n", 200)},
      {"Docker", "docker", R"({"log":"a\n","stream":"stdout","time":"2025-03-14T08:14:01Z"})"},
      {"DockerFromShipper", "json", R"({"log":"a\n","stream":"stdout","pod":"web"})"},
      {"Cri", "cri", "2025-03-14T08:14:01Z stdout F level=info msg=a\n"},

      {"Rfc3164", "syslog", "<34>Oct 11 22:14:15 host su: failed\n"},
      {"Rfc5424", "syslog", "<34>1 2003-10-11T22:14:15Z host su - ID47 - failed\n"},
      {"Rsyslog", "syslog", "2025-03-14T08:14:01.000000+00:00 web1 sshd[10]: a, b\n"},
      {"Journalctl", "syslog",
       "-- Boot 1f --\n" + Repeated("Mar 14 08:14:01 web1 app[1]: a\n        b\n        c\n", 2)},
      {"BusyBox", "syslog", "Mar 14 08:14:01 box auth.info login[7]: root login\n"},
      {"OpenWrt", "syslog", "Fri Mar 14 08:14:01 2025 daemon.info dnsmasq[1]: started\n"},

      {"Logfmt", "logfmt", "level=info msg=\"a, b\"\nlevel=warn msg=\"c, d\"\n"},
      {"LogfmtWithTabs", "logfmt", "a=1\tb=2\na=3\tb=4\n"},
      {"W3c", "w3c", "#Version: 1.0\n#Fields: date time c-ip\n2025-03-14 08:14:01 192.0.2.1\n"},
      {"Zeek", "zeek", "#separator \\x09\n#fields\tts\tuid\n1.0\tC1\n"},

      {"Csv", "csv", "shop,units\na,1\nb,2\n"},
      {"CsvWithSemicolons", "csv", "shop;price\na;1,5\nb;2,5\n"},
      {"CsvWithBars", "csv", "shop|units\na|1\nb|2\n"},
      {"CsvBelowTitles", "csv", "Sales\nMarch\n\nshop,units\na,1\nb,2\n"},
      {"CsvWithLineBreaks", "csv", "id,note\n" + Repeated("1,\"a\nb\nc\"\n", 40)},
      {"CsvWithLastSeparator", "csv", "shop,units\n" + Repeated("a,1,\n", 9)},
      {"CsvOfSurvey", "csv", "id,How did you first hear about our shop?\n1,radio\n2,friend\n"},
      {"CsvWithoutHeader", "csv", "1,a\n2,b\n"},
      {"CsvOfOneColumn", "csv", "shop\na\nb\n", "shops.CSV.gz"},
      {"Tsv", "tsv", "shop\tunits\na\t1\n"},
      {"TsvWithQuotes", "tsv", "shop\tnote\na\t\"b\nc\"\nd\te\n"},
      {"TsvWithCommas", "tsv", "shop\tnote\na\tb, c, d\n"},
      {"TsvNamedCsv", "tsv", "shop\tunits\na\t1\n", "shops.csv"},

      {"Words", "lines", "one two\nthree\n"},
      {"Prose", "lines", "It was a bright cold day in April, and the clocks\nstruck, one by one\n"},
      {"PairInText", "lines", "login failed for user=ann\nlogin passed for user=bob\n"},
      {"Brackets", "lines", "[main] starting\n[main] stopping\n"},
      {"RepeatedMessage", "lines", Repeated("retrying, please wait\n", 9)},
      {"SourceAndBar", "lines", "web | starting\nweb | stopping\n"},
  };
}

class Sniffer : public testing::TestWithParam<LabelledFile> {};

TEST_P(Sniffer, TellsTheFormat) {
  const Result<const Format*> format = FormatOfText(GetParam().path, GetParam().text, {});
  ASSERT_TRUE(format.ok() && *format != nullptr);
  EXPECT_EQ((*format)->name, GetParam().format);
}

INSTANTIATE_TEST_SUITE_P(Files, Sniffer, testing::ValuesIn(LabelledFiles()),
                         [](const auto& file) { return std::string(file.param.what); });

TEST(SnifferOptions, BlankTextHasNoFormat) {
  EXPECT_EQ(*FormatOfText("a.csv", "\n \n", {}), nullptr);
}

TEST(SnifferOptions, CommentsAreNotLookedAt) {
  const std::string text = Repeated("# a remark\n", 20) + "shop,units\na,1\n";
  EXPECT_EQ((*FormatOfText("file", text, {.comment = "#"}))->name, "csv");
}

TEST(SnifferOptions, AnOptionThatTheFormatLacksIsRefused) {
  EXPECT_FALSE(FormatOfText("file", "{\"a\":1}\n", {.record_start = "^a"}).ok());
}

}  // namespace
}  // namespace szl
