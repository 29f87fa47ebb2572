#include "formats/logs/entry_header.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <utility>

#include "codec/time/log_stamp.h"
#include "formats/scanning.h"
#include "simd/dispatch.h"
#include "tables/packing.h"

namespace szl {
namespace {

using ItemKind = HeaderItem::Kind;
using ItemMark = HeaderItem::Mark;

// No item is longer, so a long line costs no more than a short one.
constexpr size_t kLongestItem = 512;

constexpr bool IsAsciiLetter(char c) { return static_cast<uint8_t>((c | 0x20) - 'a') < 26; }
constexpr bool IsAsciiDigit(char c) { return static_cast<uint8_t>(c - '0') < 10; }

char CharAt(std::string_view text, size_t at) { return at < text.size() ? text[at] : '\0'; }

constexpr char kTerminalEscape = '\x1b';

[[gnu::noinline]] std::string_view WithoutColours(std::string_view text) {
  while (text.starts_with(kTerminalEscape)) {
    const size_t end = text.substr(0, kLongestItem).find_first_not_of("0123456789;", 2);
    if (CharAt(text, 1) != '[' || CharAt(text, end) != 'm') break;
    text.remove_prefix(end + 1);
  }
  return text;
}

// Programs that write to a terminal put its codes for colours around the items.
[[gnu::always_inline]] inline void SkipColours(std::string_view& text) {
  if (text.starts_with(kTerminalEscape)) [[unlikely]]
    text = WithoutColours(text);
}

// Levels and names differ from line to line, so a loop over their letters would be mispredicted.
// These look at 16 bytes at once, which is more than any level has.

[[gnu::always_inline]] inline size_t CountLetters(std::string_view text) {
  const simd::Bytes16 bytes(text.data());
  const uint32_t letters = (bytes.Between('a', 'z') | bytes.Between('A', 'Z')).Bits();
  return std::min<size_t>(std::countr_one(letters), text.size());
}

bool IsUpperCase(std::string_view level) {
  return (simd::Bytes16(level.data()).Between('a', 'z').Bits() & ((1U << level.size()) - 1)) == 0;
}

// A perfect hash table of the names of log levels.
class LevelNames {
 public:
  consteval LevelNames(std::initializer_list<std::string_view> names) {
    const auto add = [&](std::string_view name) {
      Letters letters = 0;
      for (size_t i = 0; i < name.size(); ++i) letters |= Letters{name[i] & 31U} << 8 * i;
      return std::exchange(places_[PlaceOf(letters)], letters) == 0;
    };
    for (; !std::ranges::all_of(names, add); multiplier_ *= kFirstMultiplier) places_ = {};
  }

  // `word` is from 1 to 16 letters, in either case.
  bool Has(std::string_view word) const {
    constexpr Letters kWithoutCase = ~Letters{0} / 0xFF * 31;
    const Letters letters = LoadWord<Letters>(word.data()) & LowBytes(word.size()) & kWithoutCase;
    return places_[PlaceOf(letters)] == letters;
  }

 private:
  using Letters = __uint128_t;
  static constexpr uint64_t kFirstMultiplier = 0x9e37'79b9'7f4a'7c15;

  constexpr size_t PlaceOf(Letters letters) const {
    return static_cast<uint64_t>(letters) * multiplier_ >> 56;
  }

  uint64_t multiplier_ = kFirstMultiplier;
  std::array<Letters, 256> places_ = {};
};

constexpr LevelNames kLevelNames = {
    "info",    "debug",       "warn",    "warning", "error", "trace",     "fatal",  "notice",
    "note",    "critical",    "crit",    "severe",  "fine",  "finer",     "finest", "config",
    "verbose", "information", "success", "alert",   "emerg", "emergency", "panic",  "dpanic",
    "err",     "inf",         "wrn",     "dbg",     "ftl",   "vrb",       "trc",    "erro",
    "debu",    "fata",        "i",       "d",       "w",     "e",         "v",      "f"};

[[gnu::always_inline]] inline bool IsLevelName(std::string_view word) {
  return !word.empty() && CountLetters(word) == word.size() &&
         (word.size() != 1 || word[0] < 'a') && kLevelNames.Has(word);
}

bool IsDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, IsAsciiDigit);
}

[[gnu::always_inline]] inline std::string_view WithoutPadding(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// The "I" of glog's "I0314 09:26:53.120000".
[[gnu::always_inline]] inline bool StartsWithGlogLevel(std::string_view text) {
  return text.size() > 5 && IsAsciiDigit(text[1]) && IsLevelName(text.substr(0, 1)) &&
         LogStamp::Measure(text.substr(1)).size != 0;
}

// A stamp before a comma is a cell of CSV, and one before a letter or a dot is part of a name.
[[gnu::always_inline]] inline bool CanFollowStamp(std::string_view rest) {
  return rest.empty() || rest[0] == ' ' || rest[0] == ']' || rest[0] == '\t' || rest[0] == '|' ||
         rest[0] == ':' || rest[0] == '[' || rest[0] == kTerminalEscape || rest.starts_with(", ");
}

// After any letters at the start of a stamp, which name a day or a month, come a comma or a space.
[[gnu::always_inline]] inline bool MayStartStamp(std::string_view text) {
  const size_t letters = CountLetters(text);
  const char next = CharAt(text, letters);
  return letters == 0 ? IsAsciiDigit(next) : next == ',' || absl::ascii_isspace(next);
}

// Whether a `[` opens a part of the header, as in "[2025-03-14 09:26:53 INFO]" or "[I 250314 ...]".
[[gnu::always_inline]] inline bool OpensHeader(std::string_view inside) {
  const size_t letters = CountLetters(inside);
  if (CharAt(inside, letters) == ' ' && IsLevelName(inside.substr(0, letters)))
    inside = WithoutPadding(inside.substr(letters));
  return MayStartStamp(inside) && LogStamp::Measure(inside).size != 0;
}

bool MayBeInMark(char c) {
  static constexpr auto kTable = [] {
    std::array<bool, 256> table = {};
    for (const char member : {' ', '-', '|', '\t', ':', kTerminalEscape}) table[member] = true;
    return table;
  }();
  return kTable[static_cast<uint8_t>(c)];
}

// Whether the word could be part of an ordinary sentence.
[[gnu::always_inline]] inline bool IsPlainWord(const HeaderItem& item) {
  return item.kind == ItemKind::kWord && std::ranges::all_of(item.text, IsAsciiLetter);
}

}  // namespace

[[gnu::always_inline]] inline HeaderItem HeaderReader::Next() {
  HeaderItem item = {.text = {}, .kind = ItemKind::kEnd, .mark = ItemMark::kNone, .opener = '\0'};
  SkipColours(rest_);
  if (rest_.empty()) return item;
  const bool is_bracketed_stamp = TakeBracketedStamp(item);
  if (!is_bracketed_stamp && rest_[0] == '[' && OpensHeader(rest_.substr(1, kLongestItem)))
    rest_.remove_prefix(1);
  if (!is_bracketed_stamp && StartsWithGlogLevel(rest_)) {
    item = {rest_.substr(0, 1), ItemKind::kLevel, ItemMark::kAttached, '\0'};
    rest_.remove_prefix(1);
    return item;
  }
  if (!is_bracketed_stamp && !TakeLevel(item) && !TakeBracket(item) && !TakeStamp(item))
    TakeWord(item);
  item.mark = TakeMark(item.kind);
  return item;
}

[[gnu::always_inline]] inline bool HeaderReader::TakeStamp(HeaderItem& item) {
  if (!IsAsciiDigit(rest_[0]) && !(absl::ascii_isupper(rest_[0]) && MayStartStamp(rest_)))
    return false;
  const LogStamp::Extent stamp = LogStamp::Measure(rest_);
  if (stamp.size == 0 || !CanFollowStamp(rest_.substr(stamp.size))) return false;
  item.kind = ItemKind::kStamp;
  item.text = rest_.substr(0, stamp.size);
  has_date_ = stamp.has_date;
  rest_.remove_prefix(stamp.size);
  return true;
}

// OpensHeader would find it too, but would have it measured twice.
[[gnu::always_inline]] inline bool HeaderReader::TakeBracketedStamp(HeaderItem& item) {
  if (rest_[0] != '[' || !IsAsciiDigit(CharAt(rest_, 1))) return false;
  const std::string_view bracketed = std::exchange(rest_, rest_.substr(1));
  if (TakeStamp(item)) return true;
  rest_ = bracketed;
  return false;
}

[[gnu::always_inline]] inline bool HeaderReader::TakeLevel(HeaderItem& item) {
  if (!IsAsciiLetter(rest_[0])) return false;
  const size_t size = CountLetters(rest_);
  const std::string_view after = rest_.substr(size);
  // Ruby's "I, [" only repeats the level that comes later.
  if (!(CanFollowStamp(after) || after[0] == '/') || after.starts_with(", [") ||
      after.starts_with("::") || !IsLevelName(rest_.substr(0, size)))
    return false;
  item.kind = ItemKind::kLevel;
  item.text = rest_.substr(0, size);
  rest_ = after;
  return true;
}

[[gnu::always_inline]] inline bool HeaderReader::TakeBracket(HeaderItem& item) {
  const char opener = rest_[0];
  if (opener != '[' && opener != '(' && opener != '{' && opener != '<') return false;
  const char closer = static_cast<char>(opener + (opener == '(' ? 1 : 2));
  const std::string_view reach = rest_.substr(0, kLongestItem);
  size_t size = 1;
  for (int depth = 1; depth > 0; ++size) {
    size = FindAny(reach, size, opener, closer);
    if (size == reach.size()) return false;
    depth += reach[size] == opener ? 1 : -1;
  }
  const std::string_view text = WithoutPadding(rest_.substr(1, size - 2));
  if (opener == '{' && text.find('"') != std::string_view::npos) return false;  // It is JSON.
  item = {text, IsLevelName(text) ? ItemKind::kLevel : ItemKind::kBracket, ItemMark::kNone, opener};
  rest_.remove_prefix(size);
  return true;
}

[[gnu::always_inline]] inline void HeaderReader::TakeWord(HeaderItem& item) {
  const size_t size =
      simd::Dispatch([reach = rest_.substr(0, kLongestItem),
                      colon = is_after_bare_colon_ ? ':' : ' ']<class Chunk>() SZL_SIMD_KERNEL {
        return FindAny<Chunk>(reach, 1, ' ', '\t', '|', '[', ']', '(', kTerminalEscape, colon);
      });
  std::string_view word = rest_.substr(0, size);
  if (word.size() > 1 && (word.back() == ':' || word.back() == ',')) {
    word.remove_suffix(1);
    // Monolog writes "channel.ERROR:".
    const size_t dot = absl::ascii_isupper(word.back()) ? word.rfind('.') : std::string_view::npos;
    const std::string_view last = word.substr(dot + 1);
    if (dot != std::string_view::npos && dot > 0 && last.size() > 1 && IsLevelName(last) &&
        IsUpperCase(last))
      word = word.substr(0, dot);
  }
  rest_.remove_prefix(word.size());
  const std::string_view digits = word.substr(word[0] == '#' ? 1 : 0);
  item.kind = IsDigits(digits) ? ItemKind::kNumber : ItemKind::kWord;
  item.text = item.kind == ItemKind::kNumber ? digits : word;
}

[[gnu::always_inline]] inline ItemMark HeaderReader::TakeMark(ItemKind after) {
  const auto take = [&](char c) {
    const bool is_there = rest_.starts_with(c);
    if (is_there) rest_.remove_prefix(1);
    return is_there;
  };
  const auto take_spaces = [&]() __attribute__((always_inline)) {
    const size_t before = rest_.size();
    do {
      SkipColours(rest_);
    } while (take(' '));
    return rest_.size() != before;
  };
  const auto is_apart = [&](size_t size) {
    return size == rest_.size() || rest_[size] == ' ' || rest_[size] == kTerminalEscape;
  };

  // Most items are followed by ": " or a space, and then by the next.
  if (const size_t size = rest_.starts_with(':') ? 2 : 1;
      size < rest_.size() && rest_[size - 1] == ' ' && !MayBeInMark(rest_[size])) [[likely]] {
    is_after_bare_colon_ = false;
    rest_.remove_prefix(size);
    return size == 2 ? ItemMark::kColon : ItemMark::kNone;
  }
  SkipColours(rest_);
  is_after_bare_colon_ = rest_.starts_with(':') && !is_apart(1);
  if (is_after_bare_colon_ || (after == ItemKind::kLevel && rest_.starts_with('/')) ||
      (after == ItemKind::kWord && rest_.starts_with('.'))) {
    rest_.remove_prefix(1);
    return ItemMark::kAttached;
  }
  ItemMark mark = take(']') ? ItemMark::kClose : take(',') ? ItemMark::kBar : ItemMark::kNone;
  if (!take_spaces() && after == ItemKind::kWord && mark == ItemMark::kNone &&
      (rest_.starts_with('[') || rest_.starts_with('(')))
    return ItemMark::kAttached;
  if (rest_.empty()) return mark;
  if (rest_[0] == '-') {
    const size_t dashes = std::min(rest_.find_first_not_of('-'), rest_.size());
    if (dashes > 3 || !is_apart(dashes)) return mark;
    rest_.remove_prefix(dashes);
    take_spaces();
    mark = ItemMark::kDash;
  } else if (take('|') || take('\t')) {
    mark = ItemMark::kBar;
  }
  if (rest_.starts_with(':') && is_apart(1)) {
    rest_.remove_prefix(1);
    mark = ItemMark::kColon;
  }
  take_spaces();
  return mark;
}

void HeaderReader::Peek(std::span<HeaderItem> items, std::span<std::string_view> rests) const {
  HeaderReader reader = *this;
  for (size_t i = 0; i < items.size(); ++i) {
    items[i] = reader.Next();
    if (!rests.empty()) rests[i] = reader.rest_;
  }
}

bool EntryHead::Read(std::string_view line, uint8_t believed) {
  constexpr size_t kMostBeforeStamp = 3;
  if (line.empty() || line[0] == ' ' || line[0] == '\t') return false;
  HeaderReader reader(line);
  size_t plain_words = 0;  // Since the stamp, or else the start.
  size_t words = 0;
  for (size_t count = 1; count <= kMostItems; ++count) {
    HeaderItem item = reader.Next();
    storage[count - 1] = item;
    const bool has_stamp = stamp.data() != nullptr;
    const bool has_level = level.data() != nullptr;
    if (item.kind == ItemKind::kEnd) break;
    if (item.kind == ItemKind::kStamp && !has_stamp) {
      if (!reader.has_date_ && (believed & kNoDate) == 0) break;
      if (!reader.has_date_) doubts |= kNoDate;
      if (plain_words > 0 || words > 1) doubts |= kWordBeforeStamp;
      stamp = item.text;
      plain_words = 0;
    } else if (item.kind == ItemKind::kLevel && !has_level) {
      const bool is_letter = item.text.size() == 1 && item.mark != ItemMark::kAttached;
      const bool is_weak = is_letter || (item.opener == '\0' && !IsUpperCase(item.text));
      const uint8_t doubt = is_weak && plain_words > 0   ? kLevelInProse
                            : is_weak || plain_words > 0 ? kWeakLevel
                                                         : 0;
      if ((doubt & ~believed) != 0) break;
      doubts |= doubt;
      level = item.text;
    } else {
      if (item.kind == ItemKind::kLevel) storage[count - 1].kind = item.kind = ItemKind::kWord;
      // Before a stamp, and unlike after it, a word is doubtful whatever marks it off.
      const bool is_in_sentence =
          IsPlainWord(item) && (has_stamp ? item.mark == ItemMark::kNone : item.text.size() > 1);
      words += item.kind == ItemKind::kWord ? 1 : 0;
      plain_words += is_in_sentence ? 1 : 0;
      if (plain_words > (has_level ? 0 : 1) || (!has_stamp && count > kMostBeforeStamp)) break;
      continue;
    }
    size = count;
    tail = reader;
    if (has_stamp || has_level) break;
  }
  // A level vouches for the stamp beside it.
  if (level.data() != nullptr && (doubts & kLevelDoubts) == 0) doubts &= ~kWordBeforeStamp;
  if (stamp.data() == nullptr) doubts |= kNoStamp;
  return size != 0 && (doubts & ~believed) == 0;
}

bool EntryHead::Starts(std::string_view line, uint8_t believed) {
  const std::string_view start = line.substr(line.starts_with('[') ? 1 : 0);
  if (IsAsciiDigit(CharAt(start, 0))) {
    const LogStamp::Extent stamp = LogStamp::Measure(start);
    if (stamp.has_date && CanFollowStamp(start.substr(stamp.size))) return true;
  }
  EntryHead head;
  return head.Read(line, believed);
}

std::string_view TakeService(std::string_view& text) {
  constexpr size_t kLongestPrefix = 128;
  std::string_view line = text;
  SkipColours(line);
  const std::string_view reach = line.substr(0, kLongestPrefix);
  const auto in_name = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  const std::string_view name = {reach.begin(), std::ranges::find_if_not(reach, in_name)};
  if (name.empty() || !IsAsciiLetter(name[0])) return {};
  const size_t bar = reach.find_first_not_of(' ', name.size());
  if (bar == name.size() || CharAt(line, bar) != '|' ||
      (bar + 1 < line.size() && line[bar + 1] != ' ') || IsLevelName(name))
    return {};
  text = line.substr(std::min(bar + 2, line.size()));
  SkipColours(text);
  return name;
}

bool IsQualifiedName(std::string_view text) {
  const auto in_name = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '$' || c == ':' || c == '/';
  };
  const size_t dot = text.find('.');
  return !text.empty() && (IsAsciiLetter(text[0]) || text[0] == '_') &&
         std::ranges::all_of(text, in_name) && text.find("//") == std::string_view::npos &&
         (text.find("::") != std::string_view::npos ||
          (dot < text.size() - 1 && (IsAsciiLetter(text[dot + 1]) || text[dot + 1] == '_')));
}

}  // namespace szl
