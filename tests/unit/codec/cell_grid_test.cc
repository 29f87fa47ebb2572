// The vector pass over regular rows against the one-quote-at-a-time definition.
#include "codec/cell_grid.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "codec/csv_cells.h"

namespace szl {
namespace {

constexpr size_t kRounds = 3000;

// Mostly regular rows. It is followed by padding that looks like more of them.
std::string RandomRows(std::mt19937& random) {
  constexpr std::string_view kCells[] = {"",
                                         "a",
                                         "12345",
                                         " x ",
                                         "a long cell that spans most of a chunk, nearly",
                                         "\"\"",
                                         "\"a,b\"\"c\"",
                                         "\"q\"",
                                         "\"\n\""};
  constexpr std::string_view kDamage = "\"\r\n ,x";
  const size_t kinds = 1 + random() % std::size(kCells);
  std::string text;
  for (size_t cells = random() % 200; cells != 0; --cells) {
    text += kCells[random() % kinds];
    text += random() % 5 != 0 ? "," : random() % 4 != 0 ? "\n" : "\r\n";
    if (random() % 100 == 0) text[random() % text.size()] = kDamage[random() % kDamage.size()];
  }
  for (size_t i = 0; i < simd::kChunkSize; ++i) text += kDamage[random() % kDamage.size()];
  return text;
}

simd::Level LevelOf(size_t round) {
  return std::min(static_cast<simd::Level>(round % 3), simd::kLevel);
}

TEST(CellGrid, AgreesWithTheCursor) {
  std::mt19937 random(1);
  CellGrid grid;
  size_t rows = 0;
  for (size_t round = 0; round < kRounds; ++round) {
    const std::string padded = RandomRows(random);
    const std::string_view text(padded.data(), padded.size() - simd::kChunkSize);
    grid.Split(text, {}, 1 + random() % 40, LevelOf(round));
    size_t begin = 0;
    for (const CellGrid::Row row : grid.rows()) {
      ASSERT_EQ(row.begin, begin) << text;
      begin += CsvQuotes(',').FindEnd(text.substr(begin)).value_or(0);
      ASSERT_EQ(row.end + (text[row.end] == '\r' ? 2 : 1), begin) << text;
      CsvCursor cursor(text.substr(row.begin, row.end - row.begin), ',');
      for (size_t column = 0; column < row.cells; ++column) {
        ASSERT_FALSE(cursor.at_end()) << text;
        const CsvCell cell = cursor.Next();
        ASSERT_FALSE(cell.is_malformed) << text;
        ASSERT_EQ(WithoutEnclosingQuotes(grid.cells().At(row, column)), cell.raw) << text;
        ASSERT_TRUE(grid.has_quotes() || !cell.is_quoted) << text;
        ASSERT_TRUE(grid.has_escapes() || cell.doubled_quotes == 0) << text;
      }
      ASSERT_TRUE(cursor.at_end()) << text;
      ++rows;
    }
  }
  EXPECT_GT(rows, 8 * kRounds);
}

TEST(FindRegularLines, GivesOnlyWholeRowsOfOneLine) {
  std::mt19937 random(2);
  std::array<uint16_t, 90> room;
  size_t rows = 0;
  for (size_t round = 0; round < kRounds; ++round) {
    const std::string padded = RandomRows(random);
    const std::string_view text(padded.data(), padded.size() - simd::kChunkSize);
    size_t begin = 0;
    for (const size_t end : FindRegularLines(text, {}, room, LevelOf(round))) {
      ASSERT_EQ(text.find('\n', begin), end) << text;
      ASSERT_EQ(CsvQuotes(',').FindEnd(text.substr(begin)), end + 1 - begin) << text;
      begin = end + 1;
      ++rows;
    }
  }
  EXPECT_GT(rows, 8 * kRounds);
}

}  // namespace
}  // namespace szl
