#include "formats/logs/entry_header.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "codec/time/log_stamp.h"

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

// Programs that write to a terminal put its codes for colours around the items.
void SkipColours(std::string_view& text) {
  while (text.starts_with(kTerminalEscape)) [[unlikely]] {
    const size_t end = text.substr(0, kLongestItem).find_first_not_of("0123456789;", 2);
    if (CharAt(text, 1) != '[' || CharAt(text, end) != 'm') return;
    text.remove_prefix(end + 1);
  }
}

// A word of up to twelve letters, in either case, as one number.
constexpr size_t kLongestLevel = 12;
constexpr uint64_t LetterCode(std::string_view letters) {
  uint64_t code = 0;
  for (const char letter : letters) code = code << 5 | (letter & 31);
  return code;
}

bool IsLevelName(std::string_view letters) {
  static constexpr auto kCodes =
      [](auto... names) {
        return std::array{LetterCode(names)...};
      }("info", "debug", "warn", "warning", "error", "trace", "fatal", "notice", "note", "critical",
        "crit", "severe", "fine", "finer", "finest", "config", "verbose", "information", "success",
        "alert", "emerg", "emergency", "panic", "dpanic", "err", "inf", "wrn", "dbg", "ftl", "vrb",
        "trc", "erro", "debu", "fata", "i", "d", "w", "e", "v", "f");
  return letters.size() <= kLongestLevel && (letters.size() != 1 || letters[0] < 'a') &&
         std::ranges::find(kCodes, LetterCode(letters)) != kCodes.end();
}

bool IsUpperCase(std::string_view letters) {
  return std::ranges::none_of(letters, [](char c) { return c >= 'a'; });
}

bool IsDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, IsAsciiDigit);
}

std::string_view WithoutPadding(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// The "I" of glog's "I0314 09:26:53.120000".
bool StartsWithGlogLevel(std::string_view text) {
  return text.size() > 5 && IsAsciiDigit(text[1]) && IsLevelName(text.substr(0, 1)) &&
         LogStamp::Read(text.substr(1));
}

// A stamp before a comma is a cell of CSV, and one before a letter or a dot is part of a name.
bool CanFollowStamp(std::string_view rest) {
  return rest.empty() || rest[0] == ' ' || rest[0] == ']' || rest[0] == '\t' || rest[0] == '|' ||
         rest[0] == ':' || rest[0] == '[' || rest[0] == kTerminalEscape || rest.starts_with(", ");
}

// Whether a `[` opens a part of the header, as in "[2025-03-14 09:26:53 INFO]" or "[I 250314 ...]".
bool OpensHeader(std::string_view inside) {
  const auto letters = std::ranges::find_if_not(inside, IsAsciiLetter) - inside.begin();
  if (letters > 0 && CharAt(inside, letters) == ' ' && IsLevelName(inside.substr(0, letters)))
    inside = WithoutPadding(inside.substr(letters));
  return LogStamp::Read(inside).has_value();
}

// One that could as well be a part of a sentence.
bool IsPlainWord(const HeaderItem& item) {
  return item.kind == ItemKind::kWord && std::ranges::all_of(item.text, IsAsciiLetter);
}

}  // namespace

HeaderItem HeaderReader::Next() {
  HeaderItem item = {.text = {}, .kind = ItemKind::kEnd, .mark = ItemMark::kNone, .opener = '\0'};
  SkipColours(rest_);
  if (rest_.empty()) return item;
  if (rest_[0] == '[' && OpensHeader(rest_.substr(1, kLongestItem))) rest_.remove_prefix(1);
  if (StartsWithGlogLevel(rest_)) {
    item = {rest_.substr(0, 1), ItemKind::kLevel, ItemMark::kAttached, '\0'};
    rest_.remove_prefix(1);
    return item;
  }
  if (!TakeLevel(item) && !TakeBracket(item) && !TakeStamp(item)) TakeWord(item);
  item.mark = TakeMark(item.kind);
  return item;
}

bool HeaderReader::TakeStamp(HeaderItem& item) {
  if (!IsAsciiDigit(rest_[0]) && !absl::ascii_isupper(rest_[0])) return false;
  const std::optional<LogStamp> stamp = LogStamp::Read(rest_);
  if (!stamp || !CanFollowStamp(rest_.substr(stamp->size))) return false;
  item.kind = ItemKind::kStamp;
  item.text = rest_.substr(0, stamp->size);
  has_date_ = stamp->has_date;
  rest_.remove_prefix(stamp->size);
  return true;
}

bool HeaderReader::TakeLevel(HeaderItem& item) {
  size_t size = 0;
  while (size <= kLongestLevel && IsAsciiLetter(CharAt(rest_, size))) ++size;
  const std::string_view after = rest_.substr(size);
  // Ruby's "I, [" only repeats the level that comes later.
  if (size == 0 || !(CanFollowStamp(after) || after[0] == '/') || after.starts_with(", [") ||
      after.starts_with("::") || !IsLevelName(rest_.substr(0, size)))
    return false;
  item.kind = ItemKind::kLevel;
  item.text = rest_.substr(0, size);
  rest_ = after;
  return true;
}

bool HeaderReader::TakeBracket(HeaderItem& item) {
  const char opener = rest_[0];
  if (opener != '[' && opener != '(' && opener != '{' && opener != '<') return false;
  const char closer = static_cast<char>(opener + (opener == '(' ? 1 : 2));
  size_t size = 0;
  int depth = 0;
  do {
    if (size == std::min(rest_.size(), kLongestItem)) return false;
    depth += static_cast<int>(rest_[size] == opener) - static_cast<int>(rest_[size] == closer);
    ++size;
  } while (depth > 0);
  const std::string_view text = WithoutPadding(rest_.substr(1, size - 2));
  if (opener == '{' && text.find('"') != std::string_view::npos) return false;  // It is JSON.
  const bool is_level =
      !text.empty() && std::ranges::all_of(text, IsAsciiLetter) && IsLevelName(text);
  item = {text, is_level ? ItemKind::kLevel : ItemKind::kBracket, ItemMark::kNone, opener};
  rest_.remove_prefix(size);
  return true;
}

void HeaderReader::TakeWord(HeaderItem& item) {
  const auto ends_word = [&](char c) {
    return c == ' ' || c == '\t' || c == '|' || c == '[' || c == ']' || c == '(' ||
           c == kTerminalEscape || (c == ':' && is_after_bare_colon_);
  };
  const std::string_view reach = rest_.substr(0, kLongestItem);
  std::string_view word = {reach.begin(), std::find_if(reach.begin() + 1, reach.end(), ends_word)};
  if (word.size() > 1 && (word.back() == ':' || word.back() == ',')) {
    word.remove_suffix(1);
    // Monolog writes "channel.ERROR:".
    const size_t dot = word.rfind('.');
    const std::string_view last = word.substr(dot + 1);
    if (dot != std::string_view::npos && dot > 0 && last.size() > 1 &&
        std::ranges::all_of(last, absl::ascii_isupper) && IsLevelName(last))
      word = word.substr(0, dot);
  }
  rest_.remove_prefix(word.size());
  const std::string_view digits = word.substr(word[0] == '#' ? 1 : 0);
  item.kind = IsDigits(digits) ? ItemKind::kNumber : ItemKind::kWord;
  item.text = item.kind == ItemKind::kNumber ? digits : word;
}

ItemMark HeaderReader::TakeMark(ItemKind after) {
  const auto take = [&](char c) {
    const bool is_there = rest_.starts_with(c);
    if (is_there) rest_.remove_prefix(1);
    return is_there;
  };
  const auto take_spaces = [&] {
    const size_t before = rest_.size();
    do {
      SkipColours(rest_);
    } while (take(' '));
    return rest_.size() != before;
  };
  const auto is_apart = [&](size_t size) {
    return size == rest_.size() || rest_[size] == ' ' || rest_[size] == kTerminalEscape;
  };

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

std::optional<EntryHead> EntryHead::Read(std::string_view line, uint8_t believed) {
  constexpr size_t kMostBeforeStamp = 3;
  std::optional<EntryHead> head;
  if (line.empty() || line[0] == ' ' || line[0] == '\t') return head;
  head.emplace();
  HeaderReader reader(line);
  size_t plain_words = 0;  // Since the stamp, or else the start.
  size_t words = 0;
  for (size_t size = 1; size <= kMostItems; ++size) {
    HeaderItem& item = head->storage[size - 1] = reader.Next();
    const bool has_stamp = head->stamp.data() != nullptr;
    const bool has_level = head->level.data() != nullptr;
    if (item.kind == ItemKind::kEnd) break;
    if (item.kind == ItemKind::kStamp && !has_stamp) {
      if (!reader.has_date() && (believed & kNoDate) == 0) break;
      if (!reader.has_date()) head->doubts |= kNoDate;
      if (plain_words > 0 || words > 1) head->doubts |= kWordBeforeStamp;
      head->stamp = item.text;
      plain_words = 0;
    } else if (item.kind == ItemKind::kLevel && !has_level) {
      const bool is_letter = item.text.size() == 1 && item.mark != ItemMark::kAttached;
      const bool is_weak =
          is_letter || plain_words > 0 || (item.opener == '\0' && !IsUpperCase(item.text));
      if (is_weak && (believed & kWeakLevel) == 0) break;
      if (is_weak) head->doubts |= kWeakLevel;
      head->level = item.text;
    } else {
      if (item.kind == ItemKind::kLevel) item.kind = ItemKind::kWord;
      // Before a stamp, and unlike after it, a word is doubtful whatever marks it off.
      const bool is_in_sentence =
          IsPlainWord(item) && (has_stamp ? item.mark == ItemMark::kNone : item.text.size() > 1);
      words += item.kind == ItemKind::kWord ? 1 : 0;
      plain_words += is_in_sentence ? 1 : 0;
      if (plain_words > (has_level ? 0 : 1) || (!has_stamp && size > kMostBeforeStamp)) break;
      continue;
    }
    head->size = size;
    head->tail = reader;
    if (has_stamp || has_level) break;
  }
  // A level vouches for the stamp beside it.
  if (head->level.data() != nullptr && (head->doubts & kWeakLevel) == 0)
    head->doubts &= ~kWordBeforeStamp;
  if (head->stamp.data() == nullptr) head->doubts |= kNoStamp;
  if (head->size == 0 || (head->doubts & ~believed) != 0) head.reset();
  return head;
}

bool EntryHead::Starts(std::string_view line, uint8_t believed) {
  if (!line.empty() && IsAsciiDigit(line[0])) {
    const std::optional<LogStamp> stamp = LogStamp::Read(line);
    if (stamp && stamp->has_date && CanFollowStamp(line.substr(stamp->size))) return true;
  }
  return Read(line, believed).has_value();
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
      (bar + 1 < line.size() && line[bar + 1] != ' ') ||
      (std::ranges::all_of(name, IsAsciiLetter) && IsLevelName(name)))
    return {};
  text = line.substr(std::min(bar + 2, line.size()));
  SkipColours(text);
  return name;
}

bool IsQualifiedName(std::string_view text) {
  const auto in_name = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("._$:/").find(c) != std::string_view::npos;
  };
  const size_t dot = text.find('.');
  return !text.empty() && (IsAsciiLetter(text[0]) || text[0] == '_') &&
         std::ranges::all_of(text, in_name) && text.find("//") == std::string_view::npos &&
         (text.find("::") != std::string_view::npos ||
          (dot < text.size() - 1 && (IsAsciiLetter(text[dot + 1]) || text[dot + 1] == '_')));
}

}  // namespace szl
