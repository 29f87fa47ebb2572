// The vector CSV splitter against a loop over bytes, and our cached zones against Abseil.
#include <absl/time/time.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "codec/csv_cells.h"
#include "codec/time/calendar.h"
#include "codec/time/parse.h"
#include "codec/time/print.h"
#include "formats/field_names.h"

namespace szl {
namespace {

std::vector<std::string> SplitPlainly(const std::string& row) {
  std::vector<std::string> cells;
  for (size_t i = 0; i <= row.size(); ++i) {
    std::string& cell = cells.emplace_back();
    while (row[i] == ' ') ++i;
    const bool is_quoted = row[i] == '"';
    if (is_quoted) {
      while (++i < row.size() && (row[i] != '"' || row[++i] == '"')) cell += row[i];
    }
    for (; i < row.size() && row[i] != ','; ++i) {
      if (!is_quoted) cell += row[i];
    }
    while (!is_quoted && cell.ends_with(' ')) cell.pop_back();
  }
  return cells;
}

TEST(CsvCursor, AgreesWithAPlainLoop) {
  std::mt19937 random(1);
  const std::string_view alphabet = "a,\" bcdefghijklmnopqrstuvwxyz\xAC";
  // Quotes and spaces are rare in some rows, so that plain cells reach past the first block.
  const auto thin_out = [&](char c) {
    return (c == '"' || c == ' ') && random() % 8 != 0 ? ',' : c;
  };
  for (size_t round = 0; round < 20000; ++round) {
    std::string row(random() % 200, ' ');
    for (char& c : row) c = alphabet[random() % (1 + round % alphabet.size())];
    if (round % 2 == 0) std::ranges::transform(row, row.begin(), thin_out);
    ASSERT_EQ(CsvColumnNames(row, ','), SplitPlainly(row)) << row;
    for (size_t base = 0; base < row.size(); base += 64) {
      const auto is_mark = [](uint8_t byte) { return byte == ',' || byte == '"'; };
      ASSERT_EQ(FindCsvMarks(row, base, ','), FindInRowPortably(row, base, is_mark));
    }
  }
}

// With changes of half an hour, at midnight and of a whole day, and summer time in winter.
constexpr std::array kRegions = {"America/Los_Angeles", "Europe/Dublin", "Australia/Lord_Howe",
                                 "America/Havana",      "Pacific/Apia",  "Africa/Casablanca",
                                 "Asia/Kathmandu"};

TEST(TimeZone, AgreesWithAbseilAroundEveryChange) {
  for (const char* name : kRegions) {
    absl::TimeZone plain;
    ASSERT_TRUE(absl::LoadTimeZone(name, &plain));
    TimeZone zone = TimeZone::Find(name).value();
    for (int64_t change = zone.At(0).end; change < 4'000'000'000; change = zone.At(change).end) {
      for (const int64_t distance : {-90'000, -3601, -3600, -1, 0, 1799, 3599, 3600, 90'000}) {
        const int64_t seconds = change + distance;
        ASSERT_EQ(zone.At(seconds).offset, plain.At(absl::FromUnixSeconds(seconds)).offset);
        const int64_t local = seconds + zone.At(change - 1).offset;
        const absl::TimeZone::TimeInfo info = plain.At(absl::CivilSecond(1970) + local);
        const bool repeated = info.kind == absl::TimeZone::TimeInfo::REPEATED;
        ASSERT_EQ(zone.FromLocal(local, true), absl::ToUnixSeconds(info.pre)) << name << local;
        ASSERT_EQ(zone.FromLocal(local), absl::ToUnixSeconds(repeated ? info.post : info.pre));
      }
    }
  }
}

// A small `t` keeps the text from the path that reads eight bytes at a time.
TEST(TimeText, ReadsTheUsualFormAsItDoesTheOthers) {
  TimeZone utc = TimeZone::Utc();
  const std::string usual = "2024-02-19T19:39:59.5Z";
  for (size_t at = 0; at < usual.size(); ++at) {
    for (int byte = 0; byte < 256 && usual[at] != 'T'; ++byte) {
      std::string fast = usual;
      fast[at] = static_cast<char>(byte);
      std::string plain = fast;
      plain[usual.find('T')] = 't';
      ASSERT_EQ(ParseRfc3339(fast, utc), ParseRfc3339(plain, utc)) << fast;
    }
  }
}

TEST(TimeText, PrintsAsAbseilDoesAndReadsBack) {
  std::mt19937_64 random(2);
  constexpr const char* kFormat = "%a %b %e %j %F %T %z %s %y %I%p %Z";
  for (const char* name : kRegions) {
    absl::TimeZone plain;
    ASSERT_TRUE(absl::LoadTimeZone(name, &plain));
    TimeZone zone = TimeZone::Find(name).value();
    TimeZone utc = TimeZone::Utc();
    for (int round = 0; round < 500; ++round) {
      const int64_t latest = round % 5 == 0 ? kLastSecond - kSecondsPerDay : 4'000'000'000;
      const uint64_t time = random() % (latest * kMicrosPerSecond);
      const uint64_t whole = time - time % kMicrosPerSecond;
      std::string formatted;
      std::string rfc3339;
      std::string standard;
      ASSERT_TRUE(AppendFormattedTime(kFormat, time, zone, formatted));
      ASSERT_TRUE(AppendRfc3339(time, zone, rfc3339));
      ASSERT_TRUE(AppendTime(time, zone, standard));
      ASSERT_EQ(formatted,
                absl::FormatTime(kFormat, absl::FromUnixMicros(static_cast<int64_t>(time)), plain));
      ASSERT_EQ(ParseFormattedTime(kFormat, formatted, utc), whole) << formatted;
      ASSERT_EQ(ParseRfc3339(rfc3339, utc), time) << rfc3339;
      ASSERT_EQ(ParseTime(standard, utc), whole) << standard;
    }
  }
}

}  // namespace
}  // namespace szl
