// The text of basic values, as string() and format() give it. Each function appends to `out`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace szl {

// Fifteen significant digits, and never mistakable for an int: 1.0, 0.1, 1e+20, inf, nan.
// Minus infinity is -inf.0, as in the original.
void AppendFloat(double value, std::string& out);

// How a printf verb shows a float.
struct FloatStyle {
  char verb = 'g';  // One of eEfgG.
  int precision = 6;
  bool keep_point = false;  // The flag `#`.
};

// As printf, but with the original's rounding: a half goes away from zero, and digits after the
// 17th are zeros.
void AppendFloat(double value, const FloatStyle& style, std::string& out);

// 0x0123456789abcdefP
void AppendFingerprintLiteral(uint64_t value, std::string& out);

// Which characters a literal writes as hexadecimal escapes.
enum class Escapes : uint8_t { kControls, kBeyondLatin1 };

// In double quotes, with backslash escapes. `text` must be valid UTF-8.
void AppendStringLiteral(std::string_view text, std::string& out,
                         Escapes escapes = Escapes::kControls);

// In single quotes, likewise.
void AppendCharacterLiteral(char32_t code, std::string& out, Escapes escapes = Escapes::kControls);

// B"text" if every byte is printable ASCII, or else X"00FF".
void AppendBytesLiteral(std::string_view bytes, std::string& out);

}  // namespace szl
