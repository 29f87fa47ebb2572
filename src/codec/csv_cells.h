// Splits a row of CSV into cells, without copying.
//
// Cells are a few bytes long, so a search for each separator would spend its time starting and
// mispredicting. Instead 64 bytes at a time become a mask of their separators and quotes, and the
// next cell ends at the next set bit.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "codec/csv_quotes.h"
#include "simd/bytes16.h"

namespace szl {

[[gnu::always_inline]] inline std::string_view TrimCsvSpace(std::string_view text) {
  const auto is_space = [](char c) { return static_cast<uint8_t>(c) <= ' ' && IsCsvSpace(c); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// A bit for each byte that passes `test` among the 64 of `row` from `base`, which lies within it.
// `test` takes an unsigned byte, or a vector of them.
inline uint64_t FindInRowPortably(std::string_view row, size_t base, auto test) {
  uint64_t found = 0;
  for (size_t i = base; i < std::min(row.size(), base + 64); ++i) {
    found |= static_cast<uint64_t>(test(static_cast<uint8_t>(row[i]))) << (i - base);
  }
  return found;
}

[[gnu::always_inline]] inline uint64_t FindInRow(std::string_view row, size_t base, auto test) {
  using Block [[gnu::vector_size(16)]] = uint8_t;
  if (row.size() < sizeof(Block)) [[unlikely]]
    return FindInRowPortably(row, base, test);
  const auto mask_at = [&](size_t offset) -> uint64_t {
    Block bytes;
    std::memcpy(&bytes, &row[offset], sizeof bytes);
    return simd::Matches16(test(bytes)).Bits();
  };
  // We may not read past the row, so loads that would are moved back to overlap the others.
  const size_t last = row.size() - sizeof(Block);
  if (base > last) return mask_at(last) >> (base - last);
  const auto placed = [&](size_t shift) {
    shift = std::min(shift, last - base);
    return mask_at(base + shift) << shift;
  };
  return placed(0) | placed(16) | placed(32) | placed(48);
}

// Quotes and delimiters.
inline uint64_t FindCsvMarks(std::string_view row, size_t base, uint8_t delimiter) {
  return FindInRow(row, base, [=](auto bytes) { return (bytes == delimiter) | (bytes == '"'); });
}

struct CsvCell {
  // Without its quotes, or else without the space around it.
  std::string_view Text() const { return is_quoted ? raw : TrimCsvSpace(raw); }

  // Writes Text() with each pair of quotes as one, in `doubled_quotes` fewer bytes.
  void Unescape(char* out) const {
    for (size_t i = 0; i < raw.size(); i += raw[i] == '"' ? 2 : 1) *out++ = raw[i];
  }

  std::string_view raw;
  size_t doubled_quotes = 0;
  bool is_quoted = false;
  bool is_malformed = false;  // Its quote is never closed, or text follows it and is left out.
};

class CsvCursor {
 public:
  // Even an empty row has a cell.
  CsvCursor(std::string_view row, char delimiter)
      : row_(row), delimiter_(delimiter), marks_(FindCsvMarks(row, 0, delimiter)) {}

  bool at_end() const { return next_ > row_.size(); }

  // Inlined whole, so that the cursor lives in registers.
  [[gnu::always_inline]] CsvCell Next() {
    const size_t begin = next_;
    size_t end = NextMark();
    if (IsQuote(end)) [[unlikely]] {
      const CsvCursor before = *this;
      const CsvCell cell = CellWithQuote(begin, end);
      // Most tab-separated files quote nothing, so there a quote that quotes no cell is text.
      if (!cell.is_malformed || delimiter_ != '\t') return cell;
      *this = before;
      while (IsQuote(end)) end = NextMark();
    }
    next_ = end + 1;
    return {.raw = Between(begin, end)};
  }

 private:
  // `at` is the first quote of the cell that starts at `begin`.
  [[gnu::always_inline]] CsvCell CellWithQuote(size_t begin, size_t at) {
    using enum CsvQuotes::Role;
    CsvQuotes quotes(delimiter_);
    const size_t opening = at;
    CsvCell cell{.is_quoted = quotes.Pass(&row_[begin], at - begin) == kOpens};
    size_t closing = 0;
    while ((at = NextMark()) < row_.size() && (IsQuote(at) || quotes.is_open())) {
      const CsvQuotes::Role role = IsQuote(at) ? quotes.Pass(&row_[begin], at - begin) : kText;
      if (role == kCloses) closing = at;
      if (role == kReopens) ++cell.doubled_quotes;
    }
    next_ = at + 1;
    if (!cell.is_quoted) return {.raw = Between(begin, at)};
    cell.raw = Between(opening + 1, quotes.is_open() ? at : closing);
    cell.is_malformed = quotes.is_open() || !TrimCsvSpace(Between(closing + 1, at)).empty();
    return cell;
  }

  // The row's size when there is no more.
  [[gnu::always_inline]] size_t NextMark() {
    while (marks_ == 0) [[unlikely]] {
      if (base_ + 64 >= row_.size()) return row_.size();
      base_ += 64;
      marks_ = FindLaterMarks(row_, base_, delimiter_);
    }
    const size_t at = base_ + std::countr_zero(marks_);
    marks_ &= marks_ - 1;
    return at;
  }

  [[gnu::noinline]] static uint64_t FindLaterMarks(std::string_view row, size_t base,
                                                   char delimiter) {
    return FindCsvMarks(row, base, delimiter);
  }

  bool IsQuote(size_t at) const { return at < row_.size() && row_[at] == '"'; }
  std::string_view Between(size_t begin, size_t end) const {
    return {row_.data() + begin, end - begin};
  }

  std::string_view row_;
  char delimiter_;
  uint64_t marks_;  // Those from `base_` that have not been passed.
  size_t base_ = 0;
  size_t next_ = 0;  // Where the next cell starts.
};

}  // namespace szl
