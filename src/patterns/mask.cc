#include "patterns/mask.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "patterns/characters.h"
#include "patterns/sql.h"
#include "simd/dispatch.h"
#include "simd/unpadded.h"

namespace szl::patterns {
namespace {

constexpr size_t kShortCopy = 32;

consteval simd::AsciiSet SetOf(uint8_t classes, std::string_view others = "") {
  simd::AsciiSet set = {};
  for (int c = 0; c < 128; ++c) {
    if ((kCharacterClasses[c] & classes) != 0 || others.find(static_cast<char>(c)) != others.npos)
      set[c % 16] |= 1 << c / 16;
  }
  return set;
}

// Every value has one of these characters, so the text between them is only copied.
constexpr simd::AsciiSet kClues = SetOf(kDigit | kSlash | kAtSign, "'\n");
constexpr simd::AsciiSet kWordCharacters = SetOf(kInWord);

// A clue, and as much of the word around it as lies in the same chunk. Words differ in length, so
// loops over their characters would be mispredicted.
struct Clue {
  const char* at;
  const char* start = at;
  const char* stop = at;
  uint8_t classes = 0;  // kDigit and kSlash, if they occur from `at` to `stop`.
};

// What is between two values of one run: joiners, or the `), (` of a list of rows.
bool JoinsValues(std::string_view gap) {
  if (gap.size() > 2 && gap.front() == ')' && gap.back() == '(' && gap[1] == ',')
    gap = gap.substr(1, gap.size() - 2);
  return std::ranges::all_of(gap, [](char c) { return Is(c, kJoiner); });
}

// One pass over one message.
class MaskWriter {
 public:
  MaskWriter(std::string_view text, char* out)
      : begin_(text.data()), end_(begin_ + text.size()), copied_(begin_), first_(out), out_(out) {}

  template <class Chunk>
  [[gnu::always_inline]] std::string_view Write() {
    for (const char* at = begin_; !is_full();) {
      const Clue clue = NextClue<Chunk>(at);
      at = clue.at;
      if (at == end_) break;
      if (*at == '\n') {
        if (!GoesOnPastLine()) end_ = at--;
        ++at;
      } else {
        at = *at == '\'' ? TakeQuoted(at) : TakeWord(clue);
      }
    }
    CopyUpTo(end_);
    while (out_ != first_ && Is(out_[-1], kSpace)) --out_;
    return {first_, out_};
  }

 private:
  bool is_full() const { return out_ >= first_ + kLongestMask; }

  template <class Chunk>
  [[gnu::always_inline]] Clue NextClue(const char* at) const {
    for (size_t left = end_ - at; left > 0; at += simd::kChunkSize, left -= simd::kChunkSize) {
      const Chunk chunk(simd::ReadableChunk({at, left}));
      const uint64_t all = simd::FirstBits(left);
      const uint64_t clues = chunk.Members(kClues) & all;
      if (clues == 0 && left <= simd::kChunkSize) break;
      if (clues == 0) continue;
      const int offset = std::countr_zero(clues);
      const uint64_t before = ~clues & (clues - 1);
      const uint64_t breaks = ~(chunk.Members(kWordCharacters) & all);
      const uint64_t later_breaks = breaks & ~before;
      const uint64_t word = ~later_breaks & (later_breaks - 1) & ~before;
      const int digit = (chunk.Between('0', '9') & word) != 0 ? kDigit : 0;
      const int slash = (chunk.Equal('/', '\\') & word) != 0 ? kSlash : 0;
      return {at + offset, at + std::bit_width(breaks & before),
              at + std::countr_zero(later_breaks), static_cast<uint8_t>(digit | slash)};
    }
    return {end_};
  }

  bool GoesOnPastLine() {
    is_sql_ = is_sql_ || FindSql({begin_, end_}) != std::string_view::npos;
    return is_sql_;
  }

  // Each Take function masks the value around a clue, if there is one, and returns where to go on.

  // An apostrophe, as in "can't", neither opens nor closes.
  const char* TakeQuoted(const char* open) {
    if (lacks_closing_quote_ || (open != begin_ && Is(open[-1], kLetter | kDigit))) return open + 1;
    for (const char* at = open + 1; at < end_ && (*at != '\n' || GoesOnPastLine()); ++at) {
      if (*at != '\'') continue;
      const char next = at + 1 == end_ ? ' ' : at[1];
      if (next == '\'') {
        ++at;
      } else if (!Is(next, kLetter | kDigit)) {
        return Replace(open, at + 1);
      }
    }
    lacks_closing_quote_ = true;
    return open + 1;
  }

  [[gnu::always_inline]] const char* TakeWord(const Clue& found) {
    auto [clue, start, stop, classes] = found;
    while (start != copied_ && Is(start[-1], kInWord)) --start;
    for (; stop != end_ && Is(*stop, kInWord); ++stop) classes |= ClassOf(*stop);
    const char* const next = stop;
    while (stop[-1] == '.') --stop;  // It ends a sentence. The clue is no dot, so this stops.

    if ((classes & kSlash) != 0 && IsPath({start, stop})) return TakePath(start, stop);
    const bool is_by_colon =
        (start != copied_ && start[-1] == ':') || (stop != end_ && *stop == ':');
    if (is_by_colon && stop - start <= 4) {
      if (const char* const after = TakeHexAddress(start)) return after;
    }
    const bool is_value = (classes & kDigit) != 0
                              ? !IsNameWithDigit(start, clue, stop)
                              : *clue == '@' && clue != start && clue + 1 != stop;
    return is_value ? Replace(start, stop) : next;
  }

  // `clue` is the word's first.
  static bool IsNameWithDigit(const char* start, const char* clue, const char* stop) {
    return clue != start && Is(clue[-1], kLetter) && Is(*clue, kDigit) &&
           std::none_of(clue + 1, stop, [](char c) { return Is(c, kDigit | kSlash | kAtSign); });
  }

  // Not "I/O" or "read/write".
  static bool IsPath(std::string_view word) {
    const auto is_slash = [](char c) { return Is(c, kSlash); };
    return word.size() > 1 &&
           (!Is(word[0], kLetter | kDigit) || word.ends_with('/') ||
            word.find('.') != std::string_view::npos || std::ranges::count_if(word, is_slash) > 1);
  }

  // With the scheme or drive before it, and the query after it.
  const char* TakePath(const char* start, const char* stop) {
    if (start - copied_ >= 2 && start[-1] == ':' && Is(start[0], kSlash) &&
        (start[0] == '\\' || start[1] == '/')) {
      for (--start; start != copied_ && Is(start[-1], kInWord);) --start;
    }
    while (stop != end_ && !Is(*stop, kPathEnd)) ++stop;
    while (stop[-1] == '.' || stop[-1] == ':' || stop[-1] == ';') --stop;
    return Replace(start, stop);
  }

  // A MAC or IPv6 address, some of whose parts may be all letters. Null if there is none.
  const char* TakeHexAddress(const char* part) {
    constexpr ptrdiff_t kLongest = 64;
    const auto belongs = [](char c) { return c == ':' || absl::ascii_isxdigit(c); };
    const char* start = part;
    const char* stop = part;
    while (start != copied_ && part - start < kLongest && belongs(start[-1])) --start;
    while (stop != end_ && stop - part < kLongest && belongs(*stop)) ++stop;
    // In "mac:0a:1b:2c", the "ac" belongs to the label.
    if (start != copied_ && Is(start[-1], kInWord))
      start = std::min(std::find(start, part, ':') + 1, part);
    if (stop == part || (stop != end_ && *stop != '.' && Is(*stop, kInWord))) return nullptr;
    if (stop[-1] == ':') --stop;
    if (std::count(start, stop, ':') < 2) return nullptr;
    while (end_ - stop > 1 && *stop == '.' && Is(stop[1], kDigit)) {
      for (++stop; stop != end_ && Is(*stop, kDigit);) ++stop;
    }
    return Replace(start, stop);
  }

  [[gnu::always_inline]] const char* Replace(const char* start, const char* stop) {
    if (copied_ == begin_ || !JoinsValues({copied_, start})) {
      CopyUpTo(start);
      if (!is_full()) out_ = std::ranges::copy(kWildcard, out_).out;
    }
    copied_ = stop;
    return stop;
  }

  [[gnu::always_inline]] void CopyUpTo(const char* stop) {
    if (is_full()) return;
    const size_t room = first_ + kLongestMask - out_;
    size_t size = stop - copied_;
    if (size > room) [[unlikely]] {
      for (size = room; size > 0 && (copied_[size] & 0xC0) == 0x80;) --size;
      std::fill(out_ + size, out_ + room, ' ');  // In place of a character that would be cut.
      std::copy_n(copied_, size, out_);
      size = room;
    } else if (size <= kShortCopy && copied_ + kShortCopy <= end_) {
      std::memcpy(out_, copied_, kShortCopy);
    } else {
      std::copy_n(copied_, size, out_);
    }
    out_ += size;
  }

  const char* const begin_;
  const char* end_;
  const char* copied_;  // The text before this has been dealt with.
  char* const first_;
  char* out_;
  bool is_sql_ = false;
  bool lacks_closing_quote_ = false;  // So that many opening quotes cost only one search.
};

}  // namespace

std::string_view Masker::Mask(std::string_view text, simd::Level level) {
  while (!text.empty() && Is(text.front(), kSpace)) text.remove_prefix(1);
  if (text.empty()) return {buffer_.data(), 0};
  const auto write = [&]<class Chunk>() SZL_SIMD_KERNEL {
    return MaskWriter(text, buffer_.data()).Write<Chunk>();
  };
  return simd::Dispatch(write, level);
}

}  // namespace szl::patterns
