// What programs cannot easily reach. The formats of the built-in kinds are command tests.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>

#include "output/formats.h"
#include "output/html/charts.h"
#include "output/html/page.h"
#include "output/html/periods.h"
#include "output/safe_text.h"
#include "results/storage/packed_items.h"

namespace szl {
namespace {

using Kind = SzlType::Kind;
using Role = SzlColumn::Role;
using testing::IsNotSubstring;
using testing::IsSubstring;

// A kind that no format knows. Its state is a count for each bucket.
class Buckets final : public SzlTabWriter {
 public:
  Buckets()
      : SzlTabWriter({.kind = "buckets", .indices = {{"count", {Kind::kString}}}},
                     {{"from", {Kind::kInt}, Role::kLabel},
                      {"count", {Kind::kInt}, Role::kWeight},
                      {"is_empty", {Kind::kBool}}}) {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override { return std::make_unique<Entry>(); }

 private:
  struct Entry final : SzlTabEntry {
    void Add(const SzlEmit& /*emit*/) override {}
    void Flush(std::string& state) override { state += counts; }
    Status Merge(std::string_view state) override {
      counts = state;
      return {};
    }
    void Results(SzlResults& results) override {
      for (int64_t from = 0; const char count : counts) {
        SzlEncoder row = results.AddRow();
        row.PutInt(std::exchange(from, from + 10));
        row.PutInt(count - '0');
        if (count != '?') row.PutBool(count == '0');
      }
    }
    void Clear() override { counts.clear(); }
    size_t Memory() const override { return sizeof *this; }

    std::string counts;
  };
};

template <class Print>
std::string Printed(Print print, std::string_view counts = "40") {
  const auto writer = std::make_shared<Buckets>();
  const auto items = std::make_shared<PackedItems>();
  items->Add({{"k\0", 2}, "", counts});
  std::string text;
  const auto write = [&](std::string_view bytes) {
    text += bytes;
    return Status();
  };
  const Status status = print(Rows({"t", writer, {MemoryRun(items, 1, *writer)}}, 1),
                              Printer{write, TimeZone::Utc()});
  return status.ok() ? text : status.message();
}

Status PrintHtml(const Rows& table, const Printer& printer) {
  return PrintPage({&table, 1}, printer);
}

TEST(Formats, ServeAnyKind) {
  EXPECT_EQ(Printed(PrintSzl), "t[k] = 4, false\nt[k] = 0, true\n");
  EXPECT_EQ(Printed(PrintByRow<CsvRows>),
            "count,from,count_2,is_empty\nk,0,4,false\nk,10,0,true\n");
  EXPECT_EQ(Printed(PrintJson), R"({"table":"t","index":{"count":"k"},"values":[)"
                                R"({"count":4,"is_empty":false},{"count":0,"is_empty":true}]})"
                                "\n");
  EXPECT_EQ(Printed(PrintAligned),
            "t\n"
            "count  from  count_2  is_empty\n"
            "─────  ────  ───────  ────────\n"
            "k         0        4  false     ████████████████████\n"
            "k        10        0  true\n");
  EXPECT_PRED_FORMAT2(IsSubstring, R"(<svg class="line")", Printed(PrintHtml));
}

TEST(Formats, RefuseRowsThatDoNotFitTheColumns) {
  for (const auto print :
       {PrintSzl, PrintByRow<CsvRows>, PrintByRow<TsvRows>, PrintJson, PrintAligned, PrintHtml}) {
    EXPECT_EQ(Printed(print, "4?"), "table `t`: the stored value is damaged");
  }
}

std::string TextOf(auto put) {
  std::string out;
  RowText text(out);
  put(text);
  return text.Flush();
}

TEST(RowText, WritesNumbersAsTheLibraryDoes) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> words = {0, UINT64_MAX, uint64_t{1} << 63};
  for (uint64_t power = 1; power < UINT64_MAX / 10; power *= 10)
    words.insert(words.end(), {power - 1, power, -power});
  for (int i = 0; i < 20'000; ++i) words.push_back(random() >> i % 64);
  for (const uint64_t word : words) {
    const auto whole = static_cast<int64_t>(word);
    ASSERT_EQ(TextOf([&](RowText& text) { text.PutNumber(word); }), std::to_string(word));
    ASSERT_EQ(TextOf([&](RowText& text) { text.PutNumber(whole); }), std::to_string(whole));
    const double decimal = static_cast<double>(whole) / std::pow(10.0, random() % 12);
    for (const double value : {decimal, -decimal, std::nextafter(decimal, 0.0)}) {
      ASSERT_EQ(TextOf([&](RowText& text) { PutExactFloat(value, text); }),
                fmt::format("{}", value));
    }
  }
}

TEST(RowText, FindsAByteAnywhereInTextOfAnySize) {
  for (size_t size = 0; size < 50; ++size) {
    const std::string before = "\n" + std::string(size, 'a') + "\n";
    EXPECT_FALSE(MayBeUnprintable(std::string_view(before).substr(1, size)));
    for (size_t at = 0; at < size; ++at)
      EXPECT_TRUE(MayBeUnprintable(std::string(size, 'a').replace(at, 1, "\xe9"))) << size << at;
  }
}

TEST(RowText, RoundsAsPrintfDoes) {
  const auto check = [](double value, int precision) {
    std::array<char, kLongestNumber> ours;
    std::array<char, kLongestNumber> theirs;
    std::snprintf(theirs.data(), theirs.size(), "%.*g", precision, value);
    ASSERT_EQ(std::string(ours.data(), WriteRounded(value, precision, ours.data())), theirs.data());
  };
  std::mt19937_64 random(1);
  for (int precision = 1; precision <= 17; ++precision) {
    for (int exponent = -6; exponent <= 18; ++exponent) {
      const double power = std::pow(10.0, exponent);
      for (const double edge : {power, power - 1, power - 0.5, power * 0.95}) {
        for (const double toward : {0.0, edge, 1e99})
          check(std::nextafter(edge, toward), precision);
      }
      for (int i = 0; i < 50; ++i) {
        check(std::uniform_real_distribution(-power, power)(random), precision);
        check(std::ldexp(static_cast<double>(random() % 100'000), -exponent), precision);  // Ties.
      }
    }
  }
}

TEST(SafeText, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("a\x1b[2J\t\r\n\x7f\xc2\x9b\xff é"), R"(a\x1b[2J\t\r\n\x7f\u009b\xff é)");
  EXPECT_EQ(Printable(std::string{'\xe2', '\x80', '\xae', '\0'}), R"(\u202e\x00)");
}

TEST(SafeText, CountsColumns) {
  EXPECT_EQ(DisplayWidth("日本e\u0301"), 5);
  EXPECT_EQ(Shortened("日本語", 6), "日本語");
  EXPECT_EQ(Shortened("日本語", 5), "日本…");
  EXPECT_EQ(Shortened("日本語", 4), "日…");
}

std::string Labels(const Axis& axis, double low, double high) {
  std::string labels;
  for (const Tick& tick : TicksBetween(axis, low, high)) labels += tick.label + '|';
  return labels;
}

TEST(Axis, TicksAreRound) {
  EXPECT_EQ(Labels({}, 0, 1), "0|0.2|0.4|0.6|0.8|1|");
  EXPECT_EQ(Labels({.is_whole = true}, -0.5, 2.5), "0|1|2|");
  EXPECT_EQ(Labels({}, -1e6, 1.5e6), "-1M|-0.5M|0|0.5M|1M|1.5M|");
  EXPECT_EQ(Labels({}, 1998, 2021), "2000|2005|2010|2015|2020|");
  EXPECT_EQ(Labels({.is_time = true}, 60'000, 100'000),
            "1970-01-01 18:00|20:00|22:00|1970-01-02|02:00|");
  EXPECT_EQ(Labels({.is_time = true}, 1, 3e7), "1970-04|1970-07|1970-10|");
}

// Each point as "x:y", with a bar where the line is broken.
std::string Spelt(const std::vector<Point>& points, double unit) {
  std::string text;
  for (size_t stretch = 0; const Point& point : points) {
    if (std::exchange(stretch, point.stretch) != point.stretch) text += "| ";
    text += fmt::format("{}:{} ", point.x / unit, point.y);
  }
  return text;
}

TEST(Periods, ShowTheEmptyOnes) {
  const Periods minutes(std::array{0.0, 120.0, 300.0, 360.0, 600.0});
  const std::vector<Point> points = {{120, 5}, {300, 6}, {360, 7}};
  EXPECT_EQ(Spelt(minutes.WithZeros(points), 60), "0:0 1:0 2:5 3:0 4:0 5:6 6:7 7:0 10:0 ");
  EXPECT_EQ(Spelt(minutes.WithBreaks(points), 60), "2:5 | 5:6 6:7 ");
}

TEST(Periods, MayBeMonths) {
  constexpr double kDay = 86'400;
  const std::vector<Point> points = {{0, 1}, {31 * kDay, 2}, {90 * kDay, 3}};
  const Periods months(std::array{0.0, 31 * kDay, 90 * kDay});
  EXPECT_EQ(Spelt(months.WithZeros(points), kDay), "0:1 31:2 59:0 90:3 ");
}

TEST(Charts, DrawAnyFiniteNumbers) {
  using Limits = std::numeric_limits<double>;
  const std::array edges = {Limits::lowest(), -1.0, 0.0, Limits::denorm_min(), 1e18, Limits::max()};
  for (const double a : edges) {
    for (const double b : edges) {
      const Point first{std::min(a, b), a};
      const Point second{std::max(a, b), b};
      const std::string svg = BarChart(std::array{Bar{"", a}, Bar{"", b}}) +
                              LineChart(std::array{Series{"", {first, second}}}, {}, {}) +
                              HeatMap(std::array{Patch{first, a}, Patch{second, b}}, {}, {});
      EXPECT_PRED_FORMAT2(IsNotSubstring, "nan", svg) << a << ' ' << b;
      EXPECT_PRED_FORMAT2(IsNotSubstring, "inf", svg) << a << ' ' << b;
    }
  }
}

}  // namespace
}  // namespace szl
