#include "codec/value_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "runtime/utf8.h"

namespace szl {
namespace {

// The letter that follows a backslash to stand for `code`, or 0.
char EscapeLetter(char32_t code, char quote) {
  if (code >= '\a' && code <= '\r') return "abtnvfr"[code - '\a'];
  return code == '\\' || code == static_cast<char32_t>(quote) ? static_cast<char>(code) : '\0';
}

bool IsHexDigit(char32_t code) {
  return (code >= '0' && code <= '9') || ((code | 0x20) >= 'a' && (code | 0x20) <= 'f');
}

// Writes the characters between a literal's quotes.
class Escaper {
 public:
  Escaper(char quote, Escapes escapes) : quote_(quote), escapes_(escapes) {}

  void Append(char32_t code, std::string& out) {
    const char letter = EscapeLetter(code, quote_);
    in_hex_ = letter == '\0' && NeedsHex(code);
    if (letter != '\0') {
      out += '\\';
      out += letter;
    } else if (in_hex_) {
      fmt::format_to(std::back_inserter(out), "\\x{:x}", static_cast<uint32_t>(code));
    } else if (code < 0x80) {
      out += static_cast<char>(code);
    } else {
      AppendCharacter(code, out);
    }
  }

 private:
  bool NeedsHex(char32_t code) const {
    // A hexadecimal escape has no end mark, so a digit after one would run into it.
    return code < ' ' || (code >= 0x7F && code <= 0xA0) || (in_hex_ && IsHexDigit(code)) ||
           (code > 0xFF && escapes_ == Escapes::kBeyondLatin1);
  }

  char quote_;
  Escapes escapes_;
  bool in_hex_ = false;
};

}  // namespace

void AppendFingerprintLiteral(uint64_t value, std::string& out) {
  fmt::format_to(std::back_inserter(out), "0x{:016x}P", value);
}

void AppendStringLiteral(std::string_view text, std::string& out, Escapes escapes) {
  Escaper escaper('"', escapes);
  out += '"';
  for (size_t i = 0; i < text.size(); i += SequenceLength(text[i])) {
    escaper.Append(DecodeCharacter(&text[i]), out);
  }
  out += '"';
}

void AppendCharacterLiteral(char32_t code, std::string& out, Escapes escapes) {
  out += '\'';
  Escaper('\'', escapes).Append(code, out);
  out += '\'';
}

void AppendBytesLiteral(std::string_view bytes, std::string& out) {
  if (std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    out += 'B';
    AppendStringLiteral(bytes, out);
    return;
  }
  out += "X\"";
  for (const char byte : bytes) {
    fmt::format_to(std::back_inserter(out), "{:02X}", static_cast<uint8_t>(byte));
  }
  out += '"';
}

}  // namespace szl
