#include "intrinsics/regex/syntax.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "runtime/utf8.h"

namespace szl {
namespace {

constexpr CharacterSet kDigits("09");
constexpr CharacterSet kWordCharacters("09AZ__az");
constexpr CharacterSet kPunctuation(" /:@[`{~");

// The class that a backslash and this letter name.
std::optional<CharacterSet> EscapedClass(char letter) {
  switch (letter) {
    case 'd':
      return kDigits;
    case 'D':
      return ~kDigits;
    case 's':
      return kWhiteSpace;
    case 'S':
      return ~kWhiteSpace;
    case 'w':
      return kWordCharacters;
    case 'W':
      return ~kWordCharacters;
    default:
      return std::nullopt;
  }
}

std::optional<char> EscapedCharacter(char letter) {
  switch (letter) {
    case 'n':
      return '\n';
    case 'r':
      return '\r';
    case 't':
      return '\t';
    default:
      return kPunctuation.Contains(letter) ? std::optional(letter) : std::nullopt;
  }
}

// Each Read function returns false if the pattern is unusual.
class RegexReader {
 public:
  explicit RegexReader(std::string_view text) : rest_(text) {}

  std::optional<RegexSyntax> Read() && {
    RegexSyntax syntax = {.ignores_case = Take("(?i)")};
    if (!ReadAlternatives(syntax.alternatives) || !rest_.empty()) return std::nullopt;
    return syntax;
  }

 private:
  using Atom = RegexItem::Atom;
  static constexpr std::string_view kRepeatMarks = "*+?{";

  // A pattern holds no NUL, so that stands for its end.
  char Peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  bool Sees(std::string_view any) const { return any.find(Peek()) != std::string_view::npos; }

  bool Take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool ReadAlternatives(RegexAlternatives& alternatives) {
    do {
      RegexSequence& sequence = alternatives.emplace_back();
      while (!rest_.empty() && !Sees("|)")) {
        RegexItem& item = sequence.emplace_back();
        if (!ReadAtom(item) || !ReadRepeat(item)) return false;
      }
    } while (Take("|"));
    return true;
  }

  bool ReadAtom(RegexItem& item) {
    if (Sees(kRepeatMarks)) return false;
    if (Take("(")) return ReadGroup(item);
    if (Take("[")) return ReadClass(item);
    if (Take("^")) {
      item.atom = Atom::kStart;
    } else if (Take("$")) {
      item.atom = Atom::kEnd;
    } else if (const auto members = Take(".") ? ~CharacterSet::Of('\n') : TakeEscapedClass()) {
      item = {.atom = Atom::kClass, .members = *members};
    } else if (Peek() == '\\' &&
               std::string_view("hHbBAzZ").find(Peek(1)) != std::string_view::npos) {
      rest_.remove_prefix(2);
    } else if (const size_t size = ValidSequenceLength(rest_); size > 1) {
      item = {.atom = Atom::kCharacter, .character = std::string(rest_.substr(0, size))};
      rest_.remove_prefix(size);
    } else {
      const std::optional<char> character = TakeCharacter();
      if (!character) return false;
      item = {.atom = Atom::kCharacter, .character = {*character}};
    }
    return true;
  }

  bool ReadGroup(RegexItem& item) {
    constexpr int kDeepest = 64;
    item.atom = Atom::kGroup;
    item.captures = !Take("?:");
    if (++depth_ > kDeepest || (item.captures && !SkipGroupName()) ||
        !ReadAlternatives(item.alternatives))
      return false;
    --depth_;
    return Take(")");
  }

  bool SkipGroupName() {
    if (!Take("?P<") && !Take("?<")) return true;
    constexpr size_t kLongestName = 32;
    const std::string_view name = rest_.substr(0, rest_.find('>'));
    const auto is_word = [](char c) { return kWordCharacters.Contains(c); };
    return !name.empty() && name.size() <= kLongestName && !kDigits.Contains(name[0]) &&
           std::ranges::all_of(name, is_word) && names_.insert(name).second && Take(name) &&
           Take(">");
  }

  std::optional<CharacterSet> TakeEscapedClass() {
    const auto members = Peek() == '\\' ? EscapedClass(Peek(1)) : std::nullopt;
    if (members) rest_.remove_prefix(2);
    return members;
  }

  std::optional<char> TakeCharacter() {
    const bool escaped = Take("\\");
    if (rest_.empty()) return std::nullopt;
    const char character = Peek();
    rest_.remove_prefix(1);
    return escaped ? EscapedCharacter(character) : character;
  }

  std::optional<char> TakeClassCharacter() {
    const std::optional<char> character = Sees("[]") ? std::nullopt : TakeCharacter();
    return character && absl::ascii_isascii(*character) ? character : std::nullopt;
  }

  bool SeesRange() const { return Peek() == '-' && Peek(1) != ']'; }

  bool ReadClassMember(CharacterSet& members) {
    if (const auto named = TakeEscapedClass()) {
      members |= *named;
      return !SeesRange();
    }
    const std::optional<char> first = TakeClassCharacter();
    const std::optional<char> last = SeesRange() && Take("-") ? TakeClassCharacter() : first;
    if (!first || !last || *last < *first) return false;
    members.AddRange(*first, *last);
    return true;
  }

  bool ReadClass(RegexItem& item) {
    // To PCRE2, [:a:], [.a.] and [=a=] are POSIX forms out of place.
    const size_t close = rest_.find(']');
    if (Sees(":.=") && close > 1 && close != std::string_view::npos && rest_[close - 1] == Peek())
      return false;
    const bool negated = Take("^");
    const std::string_view start = rest_;
    CharacterSet members;
    while (ReadClassMember(members)) {
      if (!Take("]")) continue;
      item = {.atom = Atom::kClass, .members = negated ? ~members : members};
      return true;
    }
    rest_ = start;
    return SkipClass();
  }

  bool SkipClass() {
    Take("]");
    while (!Take("]")) {
      if (rest_.empty() || Sees("[") || Take("\\Q") || Take("\\E") || Take("\\c")) return false;
      if (Take("\\") && rest_.empty()) return false;
      rest_.remove_prefix(1);
    }
    return true;
  }

  bool ReadCount(uint32_t& count) {
    uint16_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    rest_.remove_prefix(end - rest_.data());
    count = value;
    return error == std::errc();
  }

  bool ReadBounds(RegexItem& item) {
    if (!ReadCount(item.least)) return false;
    item.most = item.least;
    if (Take(",}")) {
      item.most = RegexItem::kUnbounded;
      return true;
    }
    return (!Take(",") || ReadCount(item.most)) && Take("}") && item.least <= item.most;
  }

  bool ReadRepeat(RegexItem& item) {
    item.has_repeat = Sees(kRepeatMarks);
    if (!item.has_repeat) return true;
    if (Take("{")) {
      if (!ReadBounds(item)) return false;
    } else {
      item.least = Peek() == '+' ? 1 : 0;
      item.most = Peek() == '?' ? 1 : RegexItem::kUnbounded;
      rest_.remove_prefix(1);
    }
    item.is_lazy = Take("?");
    item.is_possessive = !item.is_lazy && Take("+");
    return true;
  }

  std::string_view rest_;
  std::set<std::string_view> names_;
  int depth_ = 0;  // Of groups.
};

}  // namespace

std::optional<RegexSyntax> RegexSyntax::Parse(std::string_view pattern) {
  constexpr size_t kLongestPattern = 4096;  // Joining literals takes quadratic time.
  if (pattern.size() > kLongestPattern) return std::nullopt;
  return RegexReader(pattern).Read();
}

}  // namespace szl
