#include "patterns/shape.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <xxhash.h>

#include <algorithm>

#include "patterns/characters.h"
#include "patterns/sql.h"

namespace szl::patterns {
namespace {

using WordSet = absl::flat_hash_set<absl::string_view>;

WordSet WordsOf(const char* list) { return absl::StrSplit(list, ' '); }

bool IsConstantName(std::string_view word) {
  static const WordSet kNames = WordsOf(
      "true false True False TRUE FALSE null NULL nil None NaN Mon Tue Wed Thu Fri Sat Sun Jan Feb "
      "Mar Apr May Jun Jul Aug Sep Oct Nov Dec");
  return kNames.contains({word.data(), word.size()});
}

bool IsUnit(std::string_view word) {
  static const WordSet kUnits = WordsOf(
      "b kb mb gb tb kib mib gib tib byte bytes ns us µs ms s sec secs second seconds min mins "
      "minute minutes hour hours day days am pm");
  return word.size() <= 7 && kUnits.contains(absl::AsciiStrToLower({word.data(), word.size()}));
}

bool IsInToken(char c) { return Is(c, kInWord) || !absl::ascii_isascii(c); }

bool IsJoiner(const Token& token) { return token.text.size() == 1 && Is(token.text[0], kJoiner); }

// Takes a wildcard, a word or one mark from the start of `rest`.
Token TakeToken(std::string_view& rest) {
  Token token = {.kind = Token::Kind::kFixed};
  size_t size = 1;
  if (rest.starts_with(kWildcard)) {
    token.kind = Token::Kind::kValue;
    size = kWildcard.size();
  } else if (IsInToken(rest[0]) && rest[0] != '.') {
    token.kind = Token::Kind::kWord;
    size = std::ranges::find_if_not(rest, IsInToken) - rest.begin();
    while (rest[size - 1] == '.') --size;
  }
  token.text = rest.substr(0, size);
  rest.remove_prefix(size);
  return token;
}

// Reads a text from left to right. A token is judged by those before it and the text after it.
class ShapeReader {
 public:
  ShapeReader(std::string_view text, Shape& shape)
      : rest_(text), sql_(text.data() + std::min(FindSql(text), text.size())), shape_(shape) {}

  void Read() {
    while (true) {
      const size_t spaces = std::ranges::find_if_not(rest_, absl::ascii_isspace) - rest_.begin();
      rest_.remove_prefix(spaces);
      if (rest_.empty()) return;
      Token token = TakeToken(rest_);
      token.follows_space = spaces > 0 && !shape_.empty();
      if (token.is_word()) token.kind = KindOfWord(token);
      Add(token);
      if (OpensEmptyValue(token)) Add({.text = rest_.substr(0, 0), .kind = Token::Kind::kValue});
    }
  }

 private:
  // The token so many places before the one being read.
  const Token& Before(size_t places) const {
    static constexpr Token kNothing = {.kind = Token::Kind::kFixed};
    return places > shape_.size() ? kNothing : shape_[shape_.size() - places];
  }

  Token::Kind KindOfWord(const Token& word) const {
    if (IsConstantName(word.text)) return Token::Kind::kValue;
    if (word.text.data() >= sql_) return Token::Kind::kFixed;
    return IsValue(word) ? Token::Kind::kValue : Token::Kind::kWord;
  }

  bool IsValue(const Token& word) const {
    if (rest_.starts_with('=')) return false;
    if (std::ranges::any_of(word.text, absl::ascii_isdigit)) return true;
    const Token& previous = Before(1);
    if (previous.is_value() && IsUnit(word.text)) return true;
    if (previous.text == "=") return word.follows_space == previous.follows_space;
    if (previous.text == "\"" && !word.follows_space && rest_.starts_with('"'))
      return !rest_.starts_with("\":");
    return IsHex(word.text) || IsDottedName(word.text);
  }

  // Of letters alone, as in `ffffffff` or `0a ff 3c`.
  bool IsHex(std::string_view word) const {
    return (word.size() >= 8 || (word.size() == 2 && Before(1).is_value())) &&
           std::ranges::all_of(word, absl::ascii_isxdigit);
  }

  // A host's or a file's, but not one that says which function or event this message is about.
  bool IsDottedName(std::string_view word) const {
    const auto dots = std::ranges::count(word, '.');
    if (dots == 0 || rest_.starts_with(": ") || rest_.starts_with('(')) return false;
    const bool is_like_host = dots > 1 && std::ranges::none_of(word, absl::ascii_isupper);
    return !shape_.empty() || rest_.starts_with(":<*>") || (is_like_host && !rest_.empty());
  }

  bool OpensEmptyValue(const Token& token) const {
    if (token.text == "(") return rest_.starts_with(')');
    if (token.text == "[") return rest_.starts_with(']');
    if (token.text == "\"") return rest_.starts_with('"');
    return token.text == "=" && !token.follows_space &&
           (rest_.empty() || (Is(rest_[0], kJoiner) && !IsInToken(rest_[0])));
  }

  void Add(Token token) {
    if (!token.is_value()) {
      token.hash = XXH3_64bits(token.text.data(), token.text.size()) | 1;
    } else if (ExtendRun(token)) {
      return;
    }
    shape_.push_back(token);
  }

  // Makes `value` a part of the value before it, if only joiners stand between them. A mask never
  // has two wildcards like that, and those of a template stay two.
  bool ExtendRun(const Token& value) {
    size_t places = 1;
    while (IsJoiner(Before(places)) && !Before(places).is_value()) ++places;
    const Token& run = Before(places);
    if (!run.is_value() || (run.text == kWildcard && value.text == kWildcard)) return false;
    shape_.resize(shape_.size() - places + 1);
    shape_.back().text = {run.text.data(), value.text.data() + value.text.size()};
    return true;
  }

  std::string_view rest_;
  const char* const sql_;
  Shape& shape_;
};

}  // namespace

void Token::Blank() {
  text = kWildcard;
  hash = 0;
  kind = Kind::kValue;
}

void ReadShape(std::string_view text, Shape& shape) {
  shape.clear();
  ShapeReader(text, shape).Read();
}

std::string ShapeText(const Shape& shape) {
  std::string text;
  for (const Token& token : shape) {
    if (token.follows_space) text += ' ';
    text += token.text;
  }
  return text;
}

uint64_t HashAt(const Shape& shape, size_t place) {
  return XXH3_64bits_withSeed(&shape[place].hash, sizeof(uint64_t), place);
}

uint64_t HashOf(const Shape& shape) {
  uint64_t sum = 0;
  for (size_t place = 0; place < shape.size(); ++place) sum += HashAt(shape, place);
  return sum;
}

size_t AdjoiningValue(const Shape& shape, size_t place) {
  if (!shape[place].is_value()) return 0;
  do {
    ++place;
  } while (place < shape.size() && IsJoiner(shape[place]));
  return place < shape.size() && shape[place].is_value() ? place : 0;
}

}  // namespace szl::patterns
