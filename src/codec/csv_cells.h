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
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace szl {

constexpr bool IsCsvSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

inline std::string_view TrimCsvSpace(std::string_view text) {
  const auto is_space = [](char c) { return static_cast<uint8_t>(c) <= ' ' && IsCsvSpace(c); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// A bit for each quote or delimiter among the 64 bytes of `row` from `base`, which lies within it.
inline uint64_t FindCsvMarksPortably(std::string_view row, size_t base, char delimiter) {
  uint64_t marks = 0;
  for (size_t i = base; i < std::min(row.size(), base + 64); ++i) {
    marks |= static_cast<uint64_t>(row[i] == delimiter || row[i] == '"') << (i - base);
  }
  return marks;
}

inline uint64_t FindCsvMarks(std::string_view row, size_t base, char delimiter) {
#ifdef __SSE2__
  if (row.size() >= 16) [[likely]] {
    const auto mask_at = [&](size_t offset) -> uint64_t {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&row[offset]));
      return _mm_movemask_epi8(_mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(delimiter)),
                                            _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"'))));
    };
    // We may not read past the row, so loads that would are moved back to overlap the others.
    const size_t last = row.size() - 16;
    if (base > last) return mask_at(last) >> (base - last);
    const auto placed = [&](size_t shift) {
      shift = std::min(shift, last - base);
      return mask_at(base + shift) << shift;
    };
    return placed(0) | placed(16) | placed(32) | placed(48);
  }
#endif
  return FindCsvMarksPortably(row, base, delimiter);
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

// A quote begins a quoted cell if only space comes before it in the cell. Any other is text.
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
      if (TrimCsvSpace(Between(begin, end)).empty()) return QuotedCell(end + 1);
      end = NextDelimiter();
    }
    next_ = end + 1;
    return {.raw = Between(begin, end)};
  }

 private:
  [[gnu::always_inline]] CsvCell QuotedCell(size_t begin) {
    CsvCell cell{.is_quoted = true};
    size_t closing = NextQuote();
    while (IsQuote(closing + 1)) {
      ++cell.doubled_quotes;
      NextMark();
      closing = NextQuote();
    }
    const size_t end = NextDelimiter();
    next_ = end + 1;
    cell.raw = Between(begin, closing);
    cell.is_malformed = closing == row_.size() || !TrimCsvSpace(Between(closing + 1, end)).empty();
    return cell;
  }

  // These give the row's size when there is no more.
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
  [[gnu::always_inline]] size_t NextQuote() {
    size_t at = 0;
    do at = NextMark();
    while (at < row_.size() && !IsQuote(at));
    return at;
  }
  [[gnu::always_inline]] size_t NextDelimiter() {
    size_t at = 0;
    do at = NextMark();
    while (IsQuote(at));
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
