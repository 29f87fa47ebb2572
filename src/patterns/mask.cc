#include "patterns/mask.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "patterns/characters.h"
#include "patterns/sql.h"
#include "simd/bytes16.h"

namespace szl::patterns {
namespace {

constexpr size_t kVector = simd::Bytes16::kSize;

// Every value has one of these characters, so the text between them is only copied.
uint32_t CluesIn(const char* text) {
  const simd::Bytes16 bytes(text);
  return (bytes.Between('/', '9') | bytes.Equal('\\') | bytes.Equal('@') | bytes.Equal('\'') |
          bytes.Equal('\n'))
      .Bits();
}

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

  std::string_view Write() {
    for (const char* at = begin_; !is_full() && (at = NextClue(at)) != end_;) {
      if (*at == '\n') {
        if (!GoesOnPastLine()) end_ = at--;
        ++at;
      } else {
        at = *at == '\'' ? TakeQuoted(at) : TakeWord(at);
      }
    }
    CopyUpTo(end_);
    while (out_ != first_ && Is(out_[-1], kSpace)) --out_;
    return {first_, out_};
  }

 private:
  bool is_full() const { return out_ >= first_ + kLongestMask; }

  const char* NextClue(const char* at) const {
    for (; at + kVector <= end_; at += kVector) {
      if (const uint32_t clues = CluesIn(at); clues != 0) return at + std::countr_zero(clues);
    }
    uint32_t clues = 0;
    if (begin_ + kVector <= end_) {
      clues = CluesIn(end_ - kVector) >> (kVector - (end_ - at));
    } else {
      std::array<char, kVector> padded{};
      std::copy(at, end_, padded.begin());
      clues = CluesIn(padded.data());
    }
    return clues == 0 ? end_ : at + std::countr_zero(clues);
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

  const char* TakeWord(const char* clue) {
    const char* start = clue;
    while (start != copied_ && Is(start[-1], kInWord)) --start;
    const char* stop = clue;
    uint8_t classes = 0;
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

  const char* Replace(const char* start, const char* stop) {
    if (copied_ == begin_ || !JoinsValues({copied_, start})) {
      CopyUpTo(start);
      if (!is_full()) out_ = std::ranges::copy(kWildcard, out_).out;
    }
    copied_ = stop;
    return stop;
  }

  void CopyUpTo(const char* stop) {
    if (is_full()) return;
    const size_t room = first_ + kLongestMask - out_;
    size_t size = stop - copied_;
    if (size > room) [[unlikely]] {
      for (size = room; size > 0 && (copied_[size] & 0xC0) == 0x80;) --size;
      std::fill(out_ + size, out_ + room, ' ');  // In place of a character that would be cut.
      std::copy_n(copied_, size, out_);
      size = room;
    } else if (size <= 2 * kVector && copied_ + 2 * kVector <= end_) {
      std::memcpy(out_, copied_, 2 * kVector);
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

std::string_view Masker::Mask(std::string_view text) {
  while (!text.empty() && Is(text.front(), kSpace)) text.remove_prefix(1);
  if (text.empty()) return {buffer_.data(), 0};
  return MaskWriter(text, buffer_.data()).Write();
}

}  // namespace szl::patterns
