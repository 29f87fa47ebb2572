#include "codec/cell_grid.h"

#include <bit>
#include <utility>

#include "simd/select.h"

namespace szl {
namespace {

// A bit for each byte of a chunk that is one of these, outside quotes.
struct Separators {
  uint64_t all;  // Delimiters and LFs.
  uint64_t line_ends;
};

// The bits of the bytes that follow those of `bits`. `carry` takes the last on to the next chunk.
[[gnu::always_inline]] inline uint64_t BitsAfter(uint64_t bits, uint64_t& carry) {
  return bits << 1 | std::exchange(carry, bits >> 63);
}

// Follows quotes and escapes from chunk to chunk. If `kFindsCells` is false, only the ends of rows
// matter, but each must also be the end of a line. `kIsCsv` says that the syntax has enclosing
// quotes and no other marks.
template <class Chunk, bool kFindsCells, bool kIsCsv>
class RegularityCheck {
 public:
  // `previous` is the byte before the first chunk.
  RegularityCheck(const CellSyntax& syntax, char previous)
      : syntax_(syntax), starts_cell_(previous == syntax.delimiter || previous == '\n') {}

  bool has_escapes() const { return escapes_ != 0; }

  // Drops the separators that are in quotes. Returns a bit for each place that is not regular.
  [[gnu::always_inline]] uint64_t Pass(const char* bytes, const Chunk& chunk, Separators& found) {
    if (kIsCsv) return PassEnclosingQuotes(bytes, chunk, found);
    uint64_t faults = 0;
    if (syntax_.quotes == CellSyntax::Quotes::kEnclose) {
      faults = PassEnclosingQuotes(bytes, chunk, found);
    } else if (syntax_.quotes == CellSyntax::Quotes::kUnknown) {
      faults = chunk.Equal('"') & BitsAfter(found.all, starts_cell_);
    }
    if (syntax_.escape) {
      const uint64_t escapes = chunk.Equal(*syntax_.escape);
      faults |= BitsAfter(escapes, follows_escape_) & (kFindsCells ? found.all : found.line_ends);
      escapes_ |= escapes;
    }
    if (syntax_.foreign) faults |= chunk.Equal(*syntax_.foreign);
    return faults;
  }

 private:
  [[gnu::always_inline]] uint64_t PassEnclosingQuotes(const char* bytes, const Chunk& chunk,
                                                      Separators& found) {
    const uint64_t quotes = chunk.Equal('"');
    const uint64_t inside = simd::PrefixXor<Chunk>(quotes) ^ was_inside_;
    was_inside_ = 0 - (inside >> 63);
    const uint64_t quoted_line_ends = found.line_ends & inside;
    found = {found.all & ~inside, found.line_ends & ~inside};

    const uint64_t after_closing = BitsAfter(quotes & ~inside, follows_closing_);
    const uint64_t stray = quotes & inside & ~(BitsAfter(found.all, starts_cell_) | after_closing);
    if (!kFindsCells) return stray | quoted_line_ends;

    escapes_ |= after_closing & quotes;
    uint64_t trailing = after_closing & ~(found.all | quotes);
    if (trailing != 0) trailing &= ~(chunk.Equal('\r') & Chunk(bytes + 1).Equal('\n'));
    return stray | trailing;
  }

  const CellSyntax syntax_;
  uint64_t escapes_ = 0;
  uint64_t was_inside_ = 0;  // All ones if the next chunk starts in quotes.
  // Each is 1 if it holds at the first byte of the next chunk.
  uint64_t starts_cell_;
  uint64_t follows_closing_ = 0;
  uint64_t follows_escape_ = 0;
};

struct PassOutcome {
  bool has_marks = false;  // Quotes, escapes or foreign bytes.
  bool has_escapes = false;
};

// Calls `take(base, separators)` for each chunk, while that returns true and the text is regular.
// The last chunk may have separators that lie past the text.
template <class Chunk, bool kFindsCells>
[[gnu::always_inline]] inline PassOutcome ForEachRegularChunk(std::string_view text,
                                                              const CellSyntax syntax, auto take) {
  const auto separators_of = [&](const Chunk& chunk) SZL_SIMD_KERNEL {
    const uint64_t line_ends = chunk.Equal('\n');
    return Separators{chunk.Equal(syntax.delimiter) | line_ends, line_ends};
  };
  const size_t size = std::min(text.size(), kLongestPass);
  size_t base = 0;

  // Most text has no marks at all, and needs no check. NUL stands in for a mark that is not there.
  const char quote = syntax.quotes == CellSyntax::Quotes::kText ? '\0' : '"';
  const char escape = syntax.escape.value_or('\0');
  const char foreign = syntax.foreign.value_or('\0');
  const bool has_other_marks = syntax.escape || syntax.foreign;
  const auto pass_unmarked = [&](auto... marks) SZL_SIMD_KERNEL {
    for (; base < size; base += simd::kChunkSize) {
      const Chunk chunk(&text[base]);
      if (chunk.Equal(marks...) != 0) [[unlikely]]
        return false;
      if (!take(base, separators_of(chunk))) break;
    }
    return true;
  };
  if (has_other_marks ? pass_unmarked(quote, escape, foreign) : pass_unmarked(quote)) return {};

  const auto check_rest = [&](auto check) SZL_SIMD_KERNEL {
    for (; base < size; base += simd::kChunkSize) {
      const Chunk chunk(&text[base]);
      Separators found = separators_of(chunk);
      if (const uint64_t faults = check.Pass(&text[base], chunk, found)) [[unlikely]] {
        const uint64_t regular = (faults - 1) & ~faults;
        take(base, Separators{found.all & regular, found.line_ends & regular});
        break;
      }
      if (!take(base, found)) break;
    }
    return PassOutcome{.has_marks = true, .has_escapes = check.has_escapes()};
  };
  const char previous = base == 0 ? '\n' : text[base - 1];
  return syntax.quotes == CellSyntax::Quotes::kEnclose && !has_other_marks
             ? check_rest(RegularityCheck<Chunk, kFindsCells, true>(syntax, previous))
             : check_rest(RegularityCheck<Chunk, kFindsCells, false>(syntax, previous));
}

// A delimiter that has another meaning too is left to the parsers.
bool IsPlainDelimiter(char delimiter) {
  return delimiter != '"' && delimiter != '\r' && delimiter != '\n';
}

}  // namespace

std::span<const uint16_t> FindRegularLines(std::string_view text, const CellSyntax& syntax,
                                           std::span<uint16_t> room, simd::Level level) {
  if (!IsPlainDelimiter(syntax.delimiter)) return {};
  const auto find = [&]<class Chunk>() SZL_SIMD_KERNEL {
    uint16_t* next = room.data();
    const uint16_t* const limit =
        next + room.size() - simd::kChunkSize - 1;  // ListBits may write 66.
    ForEachRegularChunk<Chunk, /*kFindsCells=*/false>(
        text, syntax, [&](size_t base, Separators found) SZL_SIMD_KERNEL {
          simd::ListBits<Chunk, 3>(found.line_ends, base, next);
          next += std::popcount(found.line_ends);
          return next < limit;
        });
    return static_cast<size_t>(next - room.data());
  };
  size_t count = simd::Dispatch(find, level);
  while (count != 0 && room[count - 1] >= text.size()) --count;
  return room.first(count);
}

void CellGrid::Split(std::string_view text, const CellSyntax& syntax, size_t most_rows,
                     simd::Level level) {
  constexpr size_t kMostCells = 8192;
  text_ = text.data();
  row_count_ = 0;
  if (!IsPlainDelimiter(syntax.delimiter)) return;
  most_rows = std::min(most_rows, kMostRows);
  if (starts_.empty()) starts_.resize(1 + kMostCells + simd::kChunkSize);

  std::array<uint16_t, kMostRows + simd::kChunkSize> cells_through;  // Each row, with those before.
  const auto split = [&]<class Chunk>() SZL_SIMD_KERNEL {
    uint16_t* const later_starts = &starts_[1];
    const size_t row_limit = most_rows;
    size_t cells = 0;
    size_t rows = 0;
    const auto take = [&](size_t base, Separators found) SZL_SIMD_KERNEL {
      simd::ListManyBits<Chunk>(found.all, base + 1, later_starts + cells);
      // Two at a time, and so a few too many: the loop's end is then seldom mispredicted.
      uint64_t ends = found.line_ends;
      uint16_t* out = &cells_through[rows];
      do {
#pragma GCC unroll 2
        for (int i = 0; i < 2; ++i, ends &= ends - 1)
          *out++ = cells + std::popcount(found.all & (ends ^ (ends - 1)));
      } while (ends != 0);
      cells += std::popcount(found.all);
      rows += std::popcount(found.line_ends);
      return rows < row_limit && cells < kMostCells;
    };
    const PassOutcome outcome =
        ForEachRegularChunk<Chunk, /*kFindsCells=*/true>(text, syntax, take);
    has_quotes_ = outcome.has_marks && syntax.quotes == CellSyntax::Quotes::kEnclose;
    has_escapes_ = outcome.has_escapes;
    return std::min(rows, row_limit);
  };
  size_t count = simd::Dispatch(split, level);
  const uint16_t* const starts = starts_.data();
  while (count != 0 && starts[cells_through[count - 1]] > text.size()) --count;

  uint16_t first_cell = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint16_t begin = starts[first_cell];
    uint16_t end = starts[cells_through[i]] - 1;
    if (end != begin && text[end - 1] == '\r') --end;
    rows_[i] = {begin, end, first_cell, static_cast<uint16_t>(cells_through[i] - first_cell)};
    first_cell = cells_through[i];
  }
  row_count_ = count;
}

}  // namespace szl
