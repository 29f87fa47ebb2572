#include "syntax/literal.h"

#include <fast_float/fast_float.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "codec/duration.h"
#include "runtime/utf8.h"
#include "syntax/diagnostics.h"
#include "types/spelling.h"

namespace szl {
namespace {

constexpr std::string_view kControlLetters = "abfnrtv";
constexpr std::u32string_view kControls = U"\a\b\f\n\r\t\v";

constexpr char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// 16 if it is no digit.
constexpr int DigitValue(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return Lower(c) >= 'a' && Lower(c) <= 'f' ? Lower(c) - 'a' + 10 : 16;
}

int BaseOf(std::string_view number) {
  if (number.size() < 2 || number[0] != '0') return 10;
  if (Lower(number[1]) == 'x') return 16;
  return Lower(number[1]) == 'b' ? 2 : 8;
}

Kind KindOfSuffix(char suffix) {
  switch (Lower(suffix)) {
    case 'u':
      return Kind::kUint;
    case 't':
      return Kind::kTime;
    case 'p':
      return Kind::kFingerprint;
    default:
      return Kind::kInt;
  }
}

Result<LiteralValue> ReadFloat(std::string_view text, bool is_negative) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (end != text.end()) return Error("{} is not a number", Excerpt(text));
  const bool underflows = value == 0 && text.find_first_of("123456789") < text.find_first_of("eE");
  if (error != std::errc() || std::isinf(value) || underflows)
    return Error("{} is out of range for a float", Excerpt(text));
  return LiteralValue{Kind::kFloat, {std::bit_cast<uint64_t>(is_negative ? -value : value)}};
}

Result<LiteralValue> ReadInteger(std::string_view text, int base, bool is_negative) {
  const Kind kind = KindOfSuffix(text.back());
  std::string_view digits = text.substr(base == 2 || base == 16 ? 2 : 0);
  if (kind != Kind::kInt) digits.remove_suffix(1);

  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (base == 8 && end != digits.end() && DigitValue(*end) < 10) {
    return Error("{} starts with 0, so it is octal and cannot contain {}", Excerpt(text), *end);
  }
  if (digits.empty() || end != digits.end()) return Error("{} is not a number", Excerpt(text));
  if (is_negative && kind != Kind::kInt) {
    return Error("a {} cannot be negative", BasicTypeName(kind));
  }
  const uint64_t largest_int = uint64_t{std::numeric_limits<int64_t>::max()} + is_negative;
  if (error != std::errc() || (kind == Kind::kInt && value > largest_int)) {
    return Error("{} is out of range for type {}", Excerpt(text), BasicTypeName(kind));
  }
  return LiteralValue{kind, {is_negative ? -value : value}};
}

// Takes from `fewest` to `most` digits off `text`.
Result<char32_t> TakeCode(std::string_view& text, int base, size_t fewest, size_t most,
                          char32_t largest) {
  uint64_t code = 0;
  size_t count = 0;
  for (; count < most && count < text.size() && DigitValue(text[count]) < base; ++count) {
    code = code * base + DigitValue(text[count]);
    if (code > largest) {
      return Error("this kind of escape cannot exceed 0x{:X}", static_cast<uint32_t>(largest));
    }
  }
  if (count < fewest) return Error("an escape has {} of the {} digits it needs", count, fewest);
  text.remove_prefix(count);
  return static_cast<char32_t>(code);
}

Result<char32_t> TakeUnicode(std::string_view& text, size_t digits) {
  SZL_ASSIGN_OR_RETURN(const char32_t code, TakeCode(text, 16, digits, digits, 0x10FFFF));
  if (code != 0 && (code < 0xD800 || code > 0xDFFF)) return code;
  return Error("U+{:04X} is not a character", static_cast<uint32_t>(code));
}

Result<char32_t> TakePlain(std::string_view& text) {
  if (text.starts_with("\r\n")) text.remove_prefix(1);
  const size_t length = ValidSequenceLength(text);
  if (length == 0) return Error("this literal is not UTF-8 text");
  const char32_t code = DecodeCharacter(text.data());
  text.remove_prefix(length);
  return code;
}

// `text` starts after the backslash.
Result<char32_t> TakeEscape(std::string_view& text) {
  const char first = text[0];
  if (DigitValue(first) < 8) return TakeCode(text, 8, 1, 3, 0xFF);
  SZL_ASSIGN_OR_RETURN(const char32_t itself, TakePlain(text));
  if (first == 'x') return TakeCode(text, 16, 1, text.size(), 0xFF);
  if (first == 'u' || first == 'U') return TakeUnicode(text, first == 'u' ? 4 : 8);
  const size_t letter = kControlLetters.find(first);
  return letter == std::string_view::npos ? itself : kControls[letter];
}

Result<std::u32string> Decode(std::string_view text, bool has_escapes) {
  std::u32string codes;
  while (!text.empty()) {
    const bool is_escape = has_escapes && text[0] == '\\';
    if (is_escape) text.remove_prefix(1);
    SZL_ASSIGN_OR_RETURN(const char32_t code, is_escape ? TakeEscape(text) : TakePlain(text));
    codes += code;
  }
  return codes;
}

Result<LiteralValue> MakeString(const std::u32string& codes) {
  std::string text;
  for (const char32_t code : codes) {
    if (code == 0) return Error("a string cannot contain U+0000; bytes, written B\"...\", can");
    AppendCharacter(code, text);
  }
  return LiteralValue{Kind::kString, {.text = std::move(text)}};
}

Result<LiteralValue> MakeBytes(const std::u32string& codes) {
  std::string bytes;
  for (const char32_t code : codes) {
    if (code > 0xFF) return Error("U+{:04X} does not fit in a byte", static_cast<uint32_t>(code));
    bytes += static_cast<char>(code);
  }
  return LiteralValue{Kind::kBytes, {.text = std::move(bytes)}};
}

Result<LiteralValue> ReadHexadecimalBytes(std::string_view digits) {
  std::string bytes;
  while (!digits.empty()) {
    const Result<char32_t> byte = TakeCode(digits, 16, 2, 2, 0xFF);
    if (!byte.ok()) return Error("X\"...\" must hold pairs of hexadecimal digits");
    bytes += static_cast<char>(*byte);
  }
  return LiteralValue{Kind::kBytes, {.text = std::move(bytes)}};
}

}  // namespace

Result<LiteralValue> ReadNumber(std::string_view text, bool is_negative) {
  if (const std::optional<int64_t> nanos = ReadDuration(text)) {
    return LiteralValue{Kind::kDuration, {static_cast<uint64_t>(is_negative ? -*nanos : *nanos)}};
  }
  const int base = BaseOf(text);
  const bool is_float = base != 16 && text.find_first_of(".eE") != std::string_view::npos;
  return is_float ? ReadFloat(text, is_negative) : ReadInteger(text, base, is_negative);
}

Result<LiteralValue> ReadQuoted(std::string_view text) {
  const char first = text.front();
  const char quote = text.back();
  const size_t start = first == quote ? 1 : 2;
  const std::string_view inside = text.substr(start, text.size() - start - 1);
  if (first == 'X') return ReadHexadecimalBytes(inside);

  SZL_ASSIGN_OR_RETURN(const std::u32string codes, Decode(inside, quote != '`'));
  if (quote != '\'') return first == 'B' ? MakeBytes(codes) : MakeString(codes);
  if (codes.size() != 1) return Error("'...' holds one character; a string is written \"...\"");
  return LiteralValue{Kind::kInt, {codes[0]}};
}

std::string_view FindLostEscape(std::string_view text) {
  if (!text.ends_with('"')) return "";
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    const char c = text[at + 1];
    const auto is_in = [c](std::string_view set) { return set.find(c) != std::string_view::npos; };
    const bool is_letter = Lower(c) >= 'a' && Lower(c) <= 'z';
    if (is_letter ? !is_in(kControlLetters) && !is_in("xuU") : is_in(".*+|^$()[]{}")) {
      return text.substr(at, 2);
    }
  }
  return "";
}

}  // namespace szl
